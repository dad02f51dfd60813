package viewer_test

import (
	"testing"
)

// frozenWall stops a wall's clock and answers for its relay, which says "live" of a screen whose picture last
// changed at window.changed, and which last answered window.unconfirmed milliseconds ago.
const frozenWall = `{
	const realFetch = fetch, start = Date.now(), never = new Promise(() => {});
	Object.assign(window, {clock: 0, changed: 0, unconfirmed: 0, stalled: ""});
	performance.now = () => clock;
	Date.now = () => start + clock;
	const relayTime = (at) => new Date(1e12 + at).toISOString();
	window.fetch = async (url, options) => {
		if (stalled && url.pathname.includes(stalled)) return never;
		const response = await realFetch(url, {...options, signal: null});
		if (!url.pathname.endsWith("screens")) return response;
		const states = await response.json();
		Object.assign(states[0].freshness, {changed_at: relayTime(changed), confirmed_at: relayTime(clock - unconfirmed)});
		return Response.json(states, {headers: {"Screenrelay-Time": relayTime(clock)}});
	};
}`

func TestWallDimsWithinTwoSeconds(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, c := range []struct{ name, fault, cover string }{
		{"previews stall", `stalled = "thumbnail"; changed++`, "Refreshing"},
		{"the link freezes", `stalled = "api"`, "reach the relay"},
		{"the screen is mute, but not yet called stale", `stalled = "thumbnail"; unconfirmed = 1900`, "Refreshing"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			wall := openPage(t, plain(d.relay.URL)+"/#token="+d.relay.Token("watch"), running(frozenWall))
			wall.WaitFor(visible(`li[data-freshness="live"] canvas`))
			wall.run(c.fault + "; clock += 1900") // the wall renders every 100 ms, so this is its last chance
			wall.waitText("li .cover", c.cover)
			wall.waitText("li .cover", "Last image seen 2 s ago")
		})
	}
}
