package agent

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/app/internal/agent/dialect"
	"github.com/screenrelay/screenrelay/app/internal/budget"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// The limits of a batch.
const (
	maxPictures = 10
	maxPixels   = 100_000_000 // of all its pictures, as they are held until its end
	maxRunName  = 200
)

// A batch is what a client sent, in the agent's own actions.
type batch struct {
	Actions []client.Action
	Run     string
	Box     client.Box

	dialect   dialect.Dialect
	calls     []dialect.Call // one for each action that was sent
	callOf    []int          // for each of Actions, which are those of the calls end to end
	confirmed bool
}

// Perform checks every action before it does the first. If one fails, the bot lets go of all keys and buttons.
// The account holds the pictures.
func (a *Agent) Perform(ctx context.Context, account *budget.Account, sent client.VendorBatch, witness Witness) (client.Outcome, error) {
	var batch batch
	refused, begun := a.Begin(unknownAction), false
	outcome, err := fenced(ctx, a, sent.Epoch, func(ctx context.Context, epoch uint64) (_ client.Outcome, err error) {
		if batch, err = a.readBatch(ctx, sent); err != nil {
			return client.Outcome{}, err
		}
		if err := batch.checkActions(); err != nil {
			return client.Outcome{}, err
		}
		if !a.hasSeen(epoch) && (batch.count(acting) > 0 || batch.count(looking) == 0) {
			return client.Outcome{}, ErrCaptureRequired
		}
		p := &performer{agent: a, account: account, epoch: epoch, batch: batch, box: Box(batch.Box)}
		p.witness = func(deed deeds.Action) { begun = true; witness(deed) }
		results, err := p.perform(ctx)
		return client.Outcome{Epoch: epoch, Results: results}, err
	})
	if err == nil && batch.count(looking) > 0 {
		a.noteCapture(outcome.Epoch)
	}
	if refused.Err = err; !begun {
		a.describeRefused(&refused, sent)
		witness(refused)
	}
	return outcome, err
}

func checkBatch(sent client.VendorBatch) error {
	switch {
	case len(sent.Actions) == 0:
		return badInput(`actions must list 1 to %d actions, such as {"action": "type", "text": "hi"}`, client.MaxActions)
	case len(sent.Run) > maxRunName:
		return badInput("run is longer than %d bytes", maxRunName)
	}
	return Box(sent.Box).Check()
}

func (b batch) checkActions() error {
	if b.count(looking) > maxPictures {
		return badInput("a batch may take at most %d pictures", maxPictures)
	}
	for i, action := range b.Actions {
		if err := checkFields(action); err != nil {
			return b.blame(b.callOf[i], err)
		}
	}
	return nil
}

func (b batch) count(of effect) (n int) {
	for _, action := range b.Actions {
		if verbs[action.Action].effect == of {
			n++
		}
	}
	return n
}

// blame names a call as its sender knows it.
func (b batch) blame(i int, err error) error {
	if name := b.calls[i].Name; name != "" {
		err = fmt.Errorf("%s: %w", name, err)
	}
	if len(b.calls) > 1 {
		err = fmt.Errorf("action %d of %d: %w", i+1, len(b.calls), err)
	}
	return callError{err, i}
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
	witness Witness
	aimedAt *image.Point // by the action that is under way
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
	if err := p.batch.checkConfirmed(); err != nil {
		return nil, err
	}
	results := make([]client.Result, len(p.batch.calls))
	for i, action := range p.batch.Actions {
		call := p.batch.callOf[i]
		if results[call].Action = cmp.Or(p.batch.calls[call].Name, action.Action); verbs[action.Action].effect == acting {
			p.agent.Runs.note(p.batch.Run)
			p.agent.browser.follower.botActs(p.epoch)
			p.agent.browser.awaitNewPage(ctx, p.epoch)
		}
		if err := p.witnessed(ctx, i, p.watched(i, steps[i]), &results[call]); err != nil {
			p.letGo(ctx)
			return nil, p.batch.blame(call, err)
		}
		p.tellURL(ctx, i, &results[call])
	}
	return results, nil
}

func (p *performer) plan(ctx context.Context) (steps []step, err error) {
	size, err := liveSize(ctx, p.agent.screen)
	if err != nil {
		return nil, err
	}
	if p.space = (space{picture: p.box.Fit(size), screen: size}); p.batch.dialect.AimsAtScreen {
		p.space.picture = size
	}
	steps = make([]step, len(p.batch.Actions))
	for i, action := range p.batch.Actions {
		if steps[i], err = verbs[action.Action].plan(p, action); err != nil {
			return nil, p.batch.blame(p.batch.callOf[i], err)
		}
	}
	return steps, nil
}

// letGo is for a caller that has hung up in mid-action. After a takeover it is refused, and the gate has let go.
func (p *performer) letGo(ctx context.Context) {
	if p.batch.count(acting) > 0 {
		p.agent.held = heldKeys{}
		_ = p.send(context.WithoutCancel(ctx), []relay.Input{relay.ReleaseAll{}})
	}
}

func (p *performer) send(ctx context.Context, inputs ...[]relay.Input) error {
	all := slices.DeleteFunc(slices.Concat(inputs...), func(in relay.Input) bool { return p.agent.held.lifts(p.epoch, in) })
	return p.agent.screen.Bot().Act(ctx, p.epoch, all...)
}

// liveSize waits for a first connection to the screen, or says why there is none.
func liveSize(ctx context.Context, screen *relay.Screen) (size image.Point, err error) {
	if screen.State().Freshness != relay.Live {
		err = screen.Confirm(ctx)
	}
	state := screen.State()
	return image.Pt(state.Width, state.Height), err
}
