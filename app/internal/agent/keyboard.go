package agent

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

const (
	maxKeys = 1000 // in one action, with its repeats
	// Xvnc repeats no key by itself, so a held one is repeated as a keyboard would.
	repeatDelay = 500 * time.Millisecond
	repeatGap   = 40 * time.Millisecond
)

func planType(p *performer, a client.Action) (step, error) {
	if len(a.Text) > rfb.MaxClipboard {
		return nil, badInput("text is longer than %d KiB", rfb.MaxClipboard>>10)
	}
	if strings.ContainsFunc(a.Text, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }) {
		return nil, badInput("text has a control character other than tab and newline; use the action key for such keys")
	}
	return func(ctx context.Context, _ *client.Result) error {
		return p.send(ctx, []relay.Input{relay.Text(a.Text)})
	}, nil
}

// planKey takes several chords apart at spaces, as xdotool does, and repeats them as a whole.
func planKey(p *performer, a client.Action) (step, error) {
	if len(a.Text) > 16*maxKeys {
		return nil, badInput("text names too many keys; use the action type for text")
	}
	names := strings.Fields(strings.ReplaceAll(a.Text, " + ", "+"))
	if len(names) == 0 || len(names) > maxKeys {
		return nil, badInput("text must name 1 to %d keys, such as space, Return or ctrl+l", maxKeys)
	}
	times := 1
	if a.Repeat != nil {
		times = *a.Repeat
	}
	if times < 1 || times > maxKeys/len(names) {
		return nil, badInput("repeat must be at least 1, and make at most %d presses in all", maxKeys)
	}
	var inputs []relay.Input
	for _, name := range names {
		keys, err := parseChord(name)
		if err != nil {
			return nil, err
		}
		inputs = append(append(inputs, keys.press()...), keys.release()...)
	}
	return func(ctx context.Context, _ *client.Result) error { return p.send(ctx, slices.Repeat(inputs, times)) }, nil
}

func planHoldKey(p *performer, a client.Action) (step, error) {
	keys, err := parseChord(a.Text)
	return func(ctx context.Context, _ *client.Result) error {
		end := time.Now().Add(durationOf(a))
		for inputs, pause := keys.press(), repeatDelay; ; inputs, pause = keys.repeat(), repeatGap {
			if err := p.send(ctx, inputs); err != nil {
				return err
			}
			if err := wait.For(ctx, min(pause, time.Until(end))); err != nil {
				return err
			}
			if time.Now().After(end) {
				return p.send(ctx, keys.release())
			}
		}
	}, err
}
