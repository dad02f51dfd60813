package agent

import (
	"cmp"
	"context"
	"errors"
	"image"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/agent/dialect"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
	"github.com/screenrelay/screenrelay/client"
)

// unknownAction is the name of one that could not be read, since what the bot sent in its place may be a secret.
const unknownAction = "unknown"

// A Witness hears of each action of a call as it ends, or of the one for which the call was refused.
type Witness func(deeds.Action)

// Begin returns the record of an action that begins now.
func (a *Agent) Begin(name string) deeds.Action {
	return deeds.Action{Name: name, Run: a.Runs.current(), Since: time.Now(), Epoch: a.screen.Lease().Epoch}
}

// witnessed does action i of the batch, and tells the witness.
func (p *performer) witnessed(ctx context.Context, i int, do step, result *client.Result) error {
	action := p.batch.Actions[i]
	deed := deeds.Action{Run: cmp.Or(p.batch.Run, p.agent.Runs.current()), Since: time.Now(), Epoch: p.epoch}
	p.aimedAt = nil
	deed.Err = do(ctx, result)
	describe(&deed, action)
	if deed.At = p.aimedAt; action.Action == "left_click_drag" {
		end, _ := p.space.point("coordinate", action.Coordinate) // which has been checked
		deed.From, deed.At = p.aimedAt, &end
	}
	if action.Repeat != nil {
		deed.Keys = strings.TrimSpace(strings.Repeat(deed.Keys+" ", *action.Repeat))
	}
	p.witness(deed)
	return deed.Err
}

// describe fills in what an action says of itself, whether or not it is valid.
func describe(deed *deeds.Action, action client.Action) {
	v, known := verbs[action.Action]
	if !known {
		deed.Name = unknownAction
		return
	}
	deed.Name, deed.Idle = action.Action, v.effect != acting
	deed.URL, _ = pageAddress(action.URL) // there is none of a bad one
	if action.Action == "type" {
		deed.Text = action.Text
	} else {
		deed.Keys = action.Text
	}
}

// A callError is the fault of one call of a batch.
type callError struct {
	error
	call int
}

func (e callError) Unwrap() error { return e.error }

// describeRefused finds the action that a refusal blames, or else the first. The fence refuses before anything is read.
func (a *Agent) describeRefused(deed *deeds.Action, sent client.VendorBatch) {
	blamed, _ := errors.AsType[callError](deed.Err)
	spoken, err := dialect.Named(sent.Dialect)
	if err != nil || len(sent.Actions) == 0 {
		return
	}
	state := a.screen.State()
	call, _ := spoken.Translate(sent.Actions[blamed.call], screenFor(Box{}, image.Pt(max(1, state.Width), max(1, state.Height))))
	if deed.Name = cmp.Or(call.Name, deed.Name); len(call.Actions) > 0 {
		describe(deed, call.Actions[0])
	}
	if len(sent.Run) <= maxRunName {
		deed.Run = cmp.Or(sent.Run, deed.Run)
	}
}
