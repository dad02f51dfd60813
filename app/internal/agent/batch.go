package agent

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// The limits of a batch.
const (
	maxPictures = 10
	maxPixels   = 100_000_000 // of all its pictures, as they are held until its end
	maxRunName  = 200
)

// A batch is what a client sent, with the checks that the relay makes of it.
type batch client.Batch

// Perform checks every action before it does the first. If one fails, the bot lets go of all keys and buttons.
// The account holds the pictures.
func (a *Agent) Perform(ctx context.Context, account *budget.Account, sent client.Batch) (client.Outcome, error) {
	batch := batch(sent)
	outcome, err := fenced(ctx, a, batch.Epoch, func(ctx context.Context, epoch uint64) (client.Outcome, error) {
		if err := batch.checkActions(); err != nil {
			return client.Outcome{}, err
		}
		if !a.hasSeen(epoch) && (batch.count(acting) > 0 || batch.count(looking) == 0) {
			return client.Outcome{}, ErrCaptureRequired
		}
		p := &performer{agent: a, account: account, epoch: epoch, batch: batch, box: Box(batch.Box)}
		results, err := p.perform(ctx)
		return client.Outcome{Epoch: epoch, Results: results}, err
	})
	if err == nil && batch.count(looking) > 0 {
		a.noteCapture(outcome.Epoch)
	}
	return outcome, err
}

func (b batch) checkActions() error {
	switch {
	case len(b.Actions) == 0:
		return badInput(`actions must list 1 to %d actions, such as {"action": "type", "text": "hi"}`, client.MaxActions)
	case b.count(looking) > maxPictures:
		return badInput("a batch may take at most %d pictures", maxPictures)
	case len(b.Run) > maxRunName:
		return badInput("run is longer than %d bytes", maxRunName)
	}
	for i, action := range b.Actions {
		if err := checkFields(action); err != nil {
			return b.blame(i, err)
		}
	}
	return Box(b.Box).Check()
}

func (b batch) count(of effect) (n int) {
	for _, action := range b.Actions {
		if verbs[action.Action].effect == of {
			n++
		}
	}
	return n
}

func (b batch) blame(i int, err error) error {
	if len(b.Actions) == 1 {
		return err
	}
	return fmt.Errorf("action %d of %d: %w", i+1, len(b.Actions), err)
}

// performer carries out one batch.
type performer struct {
	agent   *Agent
	account *budget.Account
	epoch   uint64
	batch   batch
	box     Box
	space   space
	pixels  int // of the pictures planned so far
}

// A step is an action that has been checked.
type step func(ctx context.Context, result *client.Result) error

func (p *performer) perform(ctx context.Context) ([]client.Result, error) {
	if p.batch.count(acting) > 0 {
		select {
		case p.agent.acting <- struct{}{}:
			defer func() { <-p.agent.acting }()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	steps, err := p.plan(ctx)
	if err != nil {
		return nil, err
	}
	results := make([]client.Result, len(steps))
	for i, action := range p.batch.Actions {
		if results[i].Action = action.Action; verbs[action.Action].effect == acting {
			p.noteAction(action)
		}
		if err := steps[i](ctx, &results[i]); err != nil {
			p.letGo(ctx)
			return nil, p.batch.blame(i, err)
		}
	}
	return results, nil
}

func (p *performer) noteAction(action client.Action) {
	p.agent.Runs.note(p.batch.Run)
	if action.Action != "mouse_move" && action.Action != "left_mouse_down" { // which need not change the picture
		p.agent.screen.Analytics().NoteAction()
	}
}

func (p *performer) plan(ctx context.Context) (steps []step, err error) {
	size, err := liveSize(ctx, p.agent.screen)
	if err != nil {
		return nil, err
	}
	p.space = space{picture: p.box.Fit(size), screen: size}
	steps = make([]step, len(p.batch.Actions))
	for i, action := range p.batch.Actions {
		if steps[i], err = verbs[action.Action].plan(p, action); err != nil {
			return nil, p.batch.blame(i, err)
		}
	}
	return steps, nil
}

// letGo is for a caller that has hung up in mid-action. After a takeover it is refused, and the gate has let go.
func (p *performer) letGo(ctx context.Context) {
	if p.batch.count(acting) > 0 {
		_ = p.send(context.WithoutCancel(ctx), []relay.Input{relay.ReleaseAll{}})
	}
}

func (p *performer) send(ctx context.Context, inputs ...[]relay.Input) error {
	return p.agent.screen.Bot().Act(ctx, p.epoch, slices.Concat(inputs...)...)
}

// liveSize waits for a first connection to the screen, or says why there is none.
func liveSize(ctx context.Context, screen *relay.Screen) (size image.Point, err error) {
	if screen.State().Freshness != relay.Live {
		err = screen.Confirm(ctx)
	}
	state := screen.State()
	return image.Pt(state.Width, state.Height), err
}
