package agent

import (
	"context"
	"fmt"
	"image"
	"math"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/wait"
	"github.com/screenrelay/screenrelay/relay"
)

const (
	maxVia = 500
	// Applications begin a drag only after some motion, and look for a drop target at each move.
	minDragMoves = 10
	shortestMove = 4 // pixels, into which a move with a button held is divided
	dragMoveGap  = 16 * time.Millisecond
	// cornerGap is longer than a frame, of which a browser reports only the last move.
	cornerGap = 50 * time.Millisecond
)

// leadIn is how many pixels from the start the first moves end. A drag is often recognised only on the thing that was pressed.
var leadIn = []float64{3, 6, 12}

// planDrag leaves it to the relay to wait for the application, after the press and before the release.
func planDrag(p *performer, a client.Action) (step, error) {
	held, err := parseChord(a.Text)
	if err != nil {
		return nil, err
	}
	if len(a.Via) > maxVia {
		return nil, badInput("via has more than %d points; split the drag", maxVia)
	}
	path := make([]image.Point, len(a.Via)+1)
	for i, xy := range a.Via {
		if path[i], err = p.space.point(fmt.Sprintf("point %d of via", i+1), xy); err != nil {
			return nil, err
		}
	}
	end := &path[len(a.Via)]
	if *end, err = p.space.point("coordinate", a.Coordinate); err != nil {
		return nil, err
	}
	aimed, err := p.aim("start_coordinate", a.StartCoordinate)
	return func(ctx context.Context, _ *client.Result) error {
		start, err := aimed(ctx)
		if err != nil {
			return err
		}
		down := relay.Pointer{At: start.At, Buttons: leftButton}
		if err := p.send(ctx, []relay.Input{relay.Pointer{At: start.At}}, held.press(), []relay.Input{down}); err != nil {
			return err
		}
		if err := p.glide(ctx, down, path, max(minDragMoves, int(durationOf(a)/dragMoveGap))); err != nil {
			return err
		}
		return p.send(ctx, []relay.Input{relay.Pointer{At: *end}}, held.release())
	}, err
}

// glide moves the pointer, with its buttons held, in straight lines through the path. That takes at least count moves.
func (p *performer) glide(ctx context.Context, from relay.Pointer, path []image.Point, count int) error {
	for _, m := range planMoves(from.At, path, count) {
		sent := time.Now()
		if err := p.send(ctx, []relay.Input{relay.Pointer{At: m.to, Buttons: from.Buttons}}); err != nil {
			return err
		}
		pause := dragMoveGap - time.Since(sent)
		if m.corner {
			pause = cornerGap
		}
		if err := wait.For(ctx, pause); err != nil {
			return err
		}
	}
	return nil
}

type move struct {
	to     image.Point
	corner bool
}

// planMoves shares at least so many moves among the path's lines, by their length.
func planMoves(from image.Point, path []image.Point, count int) (moves []move) {
	points, total := append([]image.Point{from}, path...), 0.0
	for i, to := range path {
		total += distance(points[i], to)
	}
	for i, to := range path {
		from, length := points[i], distance(points[i], to)
		steps := math.Ceil(float64(count) * length / max(total, 1))
		if total == 0 {
			steps = float64(count)
		}
		var shares []float64
		if moves == nil {
			for _, pixels := range leadIn {
				if pixels*steps < length {
					shares = append(shares, pixels/length)
				}
			}
		}
		for step := 1.0; step <= steps; step++ {
			shares = append(shares, step/steps)
		}
		for _, share := range shares {
			along := func(a, b int) int { return a + int(math.Round(float64(b-a)*share)) }
			moves = append(moves, move{image.Pt(along(from.X, to.X), along(from.Y, to.Y)), share == 1 && i < len(path)-1})
		}
	}
	return moves
}

func distance(a, b image.Point) float64 { return math.Hypot(float64(b.X-a.X), float64(b.Y-a.Y)) }
