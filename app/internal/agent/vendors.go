package agent

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/agent/dialect"
	"github.com/screenrelay/screenrelay/client"
)

// ErrUnconfirmed refuses a batch with an action that its vendor leaves to a person.
var ErrUnconfirmed = errors.New(`nothing was done, since the model's vendor wants a person to agree first; ask one, and send the batch again with "confirmed": true`)

// readBatch translates what was sent, for the screen's present size.
func (a *Agent) readBatch(ctx context.Context, sent client.VendorBatch) (b batch, err error) {
	b = batch{Run: sent.Run, Box: sent.Box, confirmed: sent.Confirmed}
	if b.dialect, err = dialect.Named(sent.Dialect); err != nil {
		return b, badInput("%v", err)
	}
	if err := checkBatch(sent); err != nil {
		return b, err
	}
	size, err := liveSize(ctx, a.screen)
	if err != nil {
		return b, err
	}
	err = b.translate(sent.Actions, screenFor(Box(sent.Box), size))
	return b, err
}

func screenFor(box Box, size image.Point) dialect.Screen {
	return dialect.Screen{Size: size, Picture: box.Fit(size), IsChord: isChord, MaxNotches: maxNotches, MaxSeconds: maxDuration}
}

func (b *batch) translate(sent client.VendorActions, screen dialect.Screen) error {
	b.calls = make([]dialect.Call, len(sent))
	count := 0
	for i, action := range sent {
		call, err := b.dialect.Translate(action, screen)
		if b.calls[i] = call; err != nil {
			return b.blame(i, badInput("%v", err))
		}
		if count += call.Count; count > client.MaxActions {
			return badInput("a batch has at most %d actions, with those inside its calls", client.MaxActions)
		}
		b.Actions = append(b.Actions, call.Actions...)
		b.callOf = append(b.callOf, slices.Repeat([]int{i}, len(call.Actions))...)
	}
	return nil
}

func isChord(text string) bool {
	_, err := parseChord(text)
	return err == nil
}

// checkConfirmed gives every concern, since one answer covers them all.
func (b batch) checkConfirmed() error {
	var concerns []string
	for i, call := range b.calls {
		for _, why := range call.Concerns {
			concerns = append(concerns, b.blame(i, fmt.Errorf("%.500q", why)).Error())
		}
	}
	if b.confirmed || concerns == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", strings.Join(concerns, "; "), ErrUnconfirmed)
}

// tellURL gives a call's result the page's address, if the dialect wants it and action i was the call's last.
func (p *performer) tellURL(ctx context.Context, i int, result *client.Result) {
	if callOf := p.batch.callOf; p.batch.dialect.WantsURL && result.URL == "" && (i+1 == len(callOf) || callOf[i+1] != callOf[i]) {
		// The call has been done, so an error would have its sender do it twice.
		result.URL, _ = p.agent.browser.frontURL(ctx, p.epoch)
	}
}
