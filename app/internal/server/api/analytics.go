package api

import (
	"bytes"
	"cmp"
	"image/png"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay/activity"
)

func analytics(c *call) error {
	report := client.Analytics{StepSeconds: activity.StepLength.Seconds()}
	analyser := c.screen.Relay.Analytics()
	if err := c.fenceBot(func() { report.Summary, report.Timeline = analyser.Summary(), analyser.Timeline() }); err != nil {
		return err
	}
	return c.reply(report)
}

func (a *api) heatmap(c *call) error {
	size := cmp.Or(c.r.URL.Query().Get("size"), "screen")
	if size != "screen" && size != "cells" {
		return badRequest(`size must be "screen" or "cells"`)
	}
	const cost = 4 << 20 // the encoder's tables and the file: it reads the picture row by row
	var file bytes.Buffer
	err := a.Screens.Pictures.Spend(c.r.Context(), cost, func() error {
		var heat activity.Heatmap
		if err := c.fenceBot(func() { heat = c.screen.Relay.Analytics().Heatmap() }); err != nil {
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

func waitForScreen(c *call) error {
	var wait client.Wait
	if err := c.read(&wait); err != nil {
		return err
	}
	return c.replyUnless(c.screen.Agent.Wait(c.r.Context(), wait))
}

func changedRegions(c *call) error {
	return c.replyUnless(c.screen.Agent.ChangesSince(c.r.Context(), cmp.Or(c.r.URL.Query().Get("since"), activity.LastCapture)))
}
