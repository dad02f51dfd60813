package api

import (
	"bytes"
	"cmp"
	"context"
	"image/png"

	"github.com/screenrelay/screenrelay/app/internal/screens"
	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/relay/activity"
)

// marksOf has none from the moment of a takeover, which the analyser may not yet have noticed.
func marksOf(screen *screens.Screen, lease relay.Lease) activity.Marks {
	if lease.Human {
		return activity.Marks{}
	}
	return screen.Analytics().Marks()
}

// readPast fences an agent. People may read on during a takeover, since it feeds nothing.
func (c *call) readPast(read func()) error {
	if c.grant.Role == token.Agent {
		return c.screen.Fence(func(uint64) error { read(); return nil })
	}
	read()
	return nil
}

func analytics(c *call) error {
	report := client.Analytics{StepSeconds: activity.StepLength.Seconds()}
	analyser := c.screen.Analytics()
	if err := c.readPast(func() { report.Summary, report.Timeline = analyser.Summary(), analyser.Timeline() }); err != nil {
		return err
	}
	return c.reply(report)
}

func heatmap(c *call) error {
	size := cmp.Or(c.r.URL.Query().Get("size"), "screen")
	if size != "screen" && size != "cells" {
		return badRequest(`size must be "screen" or "cells"`)
	}
	const cost = 4 << 20 // the encoder's tables and the file: it reads the picture row by row
	var file bytes.Buffer
	err := c.screen.Pictures().Spend(c.r.Context(), cost, func() error {
		var heat activity.Heatmap
		if err := c.readPast(func() { heat = c.screen.Analytics().Heatmap() }); err != nil {
			return err
		}
		return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, heat.Image(size == "cells"))
	})
	if err != nil {
		return err
	}
	c.w.Header().Set("Content-Type", "image/png")
	_, _ = file.WriteTo(c.w) // fails only if the client has gone
	return nil
}

func (a *api) waitForScreen(c *call) error {
	var body client.Wait
	if err := c.read(&body); err != nil {
		return err
	}
	var outcome activity.Outcome
	err := c.screen.BotCall(c.r.Context(), body.Epoch, func(ctx context.Context, _ uint64) (err error) {
		outcome, err = c.screen.Analytics().Wait(ctx, body.Wait)
		return cmp.Or(context.Cause(ctx), err)
	})
	if err != nil {
		return err
	}
	return c.reply(outcome)
}

func changedRegions(c *call) error {
	var changes activity.Changes
	err := c.screen.BotCall(c.r.Context(), nil, func(ctx context.Context, _ uint64) (err error) {
		changes, err = c.screen.Analytics().ChangesSince(ctx, cmp.Or(c.r.URL.Query().Get("since"), activity.LastCapture))
		return err
	})
	if err != nil {
		return err
	}
	return c.reply(changes)
}
