package metrics

import "github.com/screenrelay/screenrelay/relay/activity"

var (
	botStuck = gauge("bot_stuck", "1 while the bot's actions change nothing, or cycle through the same few pictures.")
	blank    = gauge("screen_blank", "1 while the screen has one colour.")
	idle     = gauge("screen_idle_seconds", "Time since the last real change. Carets, clocks and spinners do not count.")
	changing = gauge("screen_changing_ratio", "Share of the screen that changes in half a second, over the last few seconds.")

	realChanges   = counter("screen_changes_total", "Frames read while the screen was really changing.")
	changedPixels = counter("changed_pixels_total", "Pixels in real changes, by content.", "content")
	botActions    = counter("bot_actions_total", "The bot's actions, by their effect on the picture.", "effect")
	analysing     = counter("analytics_seconds_total", "Time spent following the screen's activity.")
)

func (s scrape) activity(now activity.Summary) {
	s.send(botStuck, oneIf(now.Stuck))
	s.send(blank, oneIf(now.Blank))
	s.send(idle, now.IdleSeconds)
	s.send(changing, now.Changing)
	s.send(realChanges, float64(now.Totals.Changes))
	s.send(analysing, now.Totals.Spent.Seconds())
	pixels := now.Totals.Pixels
	sendEach(s, changedPixels, map[string]int{"text": int(pixels.Text), "photo": int(pixels.Photo), "motion": int(pixels.Motion), "scroll": int(pixels.Scroll)})
	sendEach(s, botActions, map[string]int{"changed": now.Actions.Changed, "none": now.Actions.None, "repeated": now.Actions.Repeated})
}
