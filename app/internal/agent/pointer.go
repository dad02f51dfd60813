package agent

import (
	"context"
	"image"
	"slices"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
)

// The bits of relay.Pointer's Buttons.
const (
	leftButton uint8 = 1 << iota
	middleButton
	rightButton
	wheelUp
	wheelDown
	wheelLeft
	wheelRight
)

const defaultNotches, maxNotches = 3, 100

var wheel = map[string]uint8{"up": wheelUp, "down": wheelDown, "left": wheelLeft, "right": wheelRight}

// aim returns how to find the pointer's state once it has gone to xy, or stayed where it is if that is nil.
func (p *performer) aim(field string, xy []float64) (aimed func(context.Context) (relay.Pointer, error), err error) {
	var at image.Point
	if xy != nil {
		at, err = p.space.point(field, xy)
	}
	return func(ctx context.Context) (relay.Pointer, error) {
		pointer, err := p.agent.screen.Bot().Pointer(ctx, p.epoch)
		if xy != nil {
			pointer.At = at
		}
		if xy != nil || err == nil {
			p.aimedAt = new(pointer.At)
		}
		return pointer, err
	}, err
}

func planCursorPosition(p *performer, _ client.Action) (step, error) {
	return func(ctx context.Context, result *client.Result) error {
		pointer, err := p.agent.screen.Bot().Pointer(ctx, p.epoch)
		at := convert(pointer.At, p.space.screen, p.space.picture)
		result.Coordinate = []int{at.X, at.Y}
		return err
	}, nil
}

// planButton moves the pointer, and then presses or lifts buttons for good. With a button held, the move is part of a drag.
func planButton(press, lift uint8) func(*performer, client.Action) (step, error) {
	return func(p *performer, a client.Action) (step, error) {
		aimed, err := p.aim("coordinate", a.Coordinate)
		return func(ctx context.Context, _ *client.Result) error {
			there, err := aimed(ctx)
			if err != nil {
				return err
			}
			if there.Buttons != 0 {
				here, err := p.agent.screen.Bot().Pointer(ctx, p.epoch)
				if err == nil && here.At != there.At {
					err = p.glide(ctx, here, []image.Point{there.At}, min(minDragMoves, 1+int(distance(here.At, there.At))/shortestMove))
				}
				if err != nil {
					return err
				}
			}
			return p.send(ctx, []relay.Input{there, relay.Pointer{At: there.At, Buttons: there.Buttons&^lift | press}})
		}, err
	}
}

func planClicks(button uint8, count int) func(*performer, client.Action) (step, error) {
	return func(p *performer, a client.Action) (step, error) {
		held, err := parseChord(a.Text)
		if err != nil {
			return nil, err
		}
		aimed, err := p.aim("coordinate", a.Coordinate)
		return func(ctx context.Context, _ *client.Result) error {
			there, err := aimed(ctx)
			if err != nil {
				return err
			}
			up, down := relay.Pointer{At: there.At, Buttons: there.Buttons &^ button}, relay.Pointer{At: there.At, Buttons: there.Buttons | button}
			return p.send(ctx, []relay.Input{up}, held.press(), slices.Repeat([]relay.Input{down, up}, count), held.release())
		}, err
	}
}

func planScroll(p *performer, a client.Action) (step, error) {
	button, notches := wheel[a.ScrollDirection], defaultNotches
	if a.ScrollAmount != nil {
		notches = *a.ScrollAmount
	}
	if button == 0 {
		return nil, badInput("scroll_direction must be up, down, left or right")
	}
	if notches < 0 || notches > maxNotches {
		return nil, badInput("scroll_amount must be 0 to %d notches of the wheel", maxNotches)
	}
	return planClicks(button, notches)(p, a)
}
