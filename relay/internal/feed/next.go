package feed

import (
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/banner"
	"github.com/screenrelay/screenrelay/relay/internal/film"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/patch"
	"github.com/screenrelay/screenrelay/relay/internal/visibility"
	"github.com/screenrelay/screenrelay/rfb"
)

func (f *Feed) Next() (picture.Update, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.paused.IsZero() {
		return picture.Update{}, false
	}
	now := time.Now()
	if echo, ok := f.echoLocked(now); ok {
		return echo, true
	}
	room, wait := f.pacer.Room(now)
	if room && f.backlog != nil && f.pacer.Budget() > 0 && f.backlog() > maxBacklog {
		room, wait = false, backlogPoll
	}
	if f.blocked = !room; f.blocked {
		if wait > 0 {
			f.wakeInLocked(wait)
		}
		return picture.Update{}, false
	}
	if f.pacer.WantsPing() && !f.options.OnRequest {
		return picture.Update{Patch: new(picture.Patch)}, true
	}
	sc := f.publisher.scene.Load()
	view := f.viewLocked(sc)
	target := view.frame
	if target.Size != f.holding.Size() {
		f.holding, f.shelves = f.publisher.blank(target.Size), shelves{}
		return picture.Update{Size: target.Size}, true
	}
	if view.cursor != nil && view.cursor != f.cursor {
		f.cursor = view.cursor
		return picture.Update{Cursor: view.cursor}, true
	}
	if view.title != f.title {
		f.title = view.title
		return picture.Update{Title: new(view.title)}, true
	}
	return f.pixelsLocked(sc, view, now)
}

// echoLocked returns what may be the echo of the person's input. It travels alone, and even on a full link.
func (f *Feed) echoLocked(now time.Time) (picture.Update, bool) {
	if !f.expectsEcho(now) || f.options.OnRequest || f.pacer.Budget() == 0 || !f.pacer.RoomForEcho() {
		return picture.Update{}, false
	}
	sc := f.publisher.scene.Load()
	view := f.viewLocked(sc)
	target := view.frame
	if target.Size != f.holding.Size() || f.holding.Shows(target) {
		return picture.Update{}, false
	}
	plan := view.planner.PlanEcho(patch.Request{From: f.holding, To: target, Profile: f.options.Profile, Film: view.film})
	if plan == nil {
		return picture.Update{}, false
	}
	f.holding = plan.Result
	f.trackAgeLocked(sc, target, plan.Cost, now)
	f.tiles.changed(now)
	f.countLocked(plan, sc)
	return picture.Update{Patch: &plan.Patch}, true
}

// pixelsLocked returns what is due of the picture, and sets the alarm for what will be.
func (f *Feed) pixelsLocked(sc *scene, view view, now time.Time) (picture.Update, bool) {
	target := view.frame
	if runs := f.tiles.keep(f, target, now); runs != nil {
		return picture.Update{Keep: runs}, true
	}
	request := patch.Request{To: target, Profile: f.options.Profile, Focus: f.focus, Film: view.film}
	if f.options.DimStale && (f.behind || sc.dimmed != nil) {
		request.Focus = banner.Area(target.Size)
	}
	if !f.options.OnRequest {
		request.Budget = f.pacer.Budget()
	}
	for !f.holding.Shows(target) || reached(f.holding.RefinableAt(request.Profile), now) {
		if wait := f.projectLocked(&request, sc.reels, now); wait > 0 {
			f.wakeInLocked(wait)
			return picture.Update{}, false
		}
		if plan, shelf := f.planLocked(request, view.planner, now); len(plan.Patch.Ops)+len(plan.Recalled)+shelf > 0 {
			f.trackAgeLocked(sc, target, plan.Cost, now)
			f.countLocked(plan, sc)
			return picture.Update{Patch: &plan.Patch, StandIn: view.standIn, Shelve: shelf, Recall: f.tiles.recall(plan, target.Grid)}, true
		}
	}
	f.trackAgeLocked(sc, target, 0, now)
	alarm := f.holding.RefinableAt(request.Profile)
	if keepAt := f.tiles.keepAt; alarm.IsZero() || reached(keepAt, alarm) {
		alarm = keepAt
	}
	if !alarm.IsZero() {
		f.wakeInLocked(alarm.Sub(now))
	}
	return picture.Update{}, false
}

// planLocked completes a request with what the viewer has, and takes the answer to be sent, after the picture is put on a shelf.
func (f *Feed) planLocked(r patch.Request, planner *patch.Planner, now time.Time) (_ *patch.Plan, shelf int) {
	r.From, r.Cached = f.holding, f.tiles.lookUp(f, r.To)
	if f.options.Shelves && (r.Budget > 0 || f.options.OnRequest) && r.Film == nil && !r.From.Shows(r.To) {
		shelf = f.shelves.before(r.From, r.To, now)
		r.Shelves = f.shelves.held
	}
	plan := planner.Plan(r)
	if shelf > 0 {
		f.shelves.put(shelf, r.From, now)
	}
	if r.Still != (patch.Grade{}) {
		f.projector.stills.Learn(plan.FilmCost)
	}
	f.holding = plan.Result
	f.tiles.changed(now)
	return plan, shelf
}

// reached reports whether a time is set and has come.
func reached(at, now time.Time) bool { return !at.IsZero() && !at.After(now) }

// A view is what one viewer may see of a scene, with the planner whose caches may hold it.
type view struct {
	frame   *frame.Frame
	cursor  *rfb.Cursor
	title   string
	planner *patch.Planner
	film    *film.Area
	standIn bool
}

func (f *Feed) viewLocked(sc *scene) view {
	audience := f.Audience()
	sight := sc.span.For(audience)
	v := view{frame: sc.frame, cursor: sc.cursor, title: sc.title, planner: f.publisher.planner}
	switch {
	case !sight.Sees():
		v = view{frame: f.publisher.curtains.get(sc.frame.Size, curtainText(audience, sight, sc.dimmed == nil)), planner: v.planner}
	case sc.dimmed != nil && f.options.DimStale:
		v.frame = sc.dimmed()
	case f.behind && sc.marked != nil:
		v.frame = sc.marked()
	}
	if v.standIn = v.frame != sc.frame; sight == visibility.Exclusive {
		v.planner = sc.privatePlanner
	}
	if f.options.FixedSize {
		v.frame = f.fitting.of(v.frame, f.holding.Size())
	}
	if v.frame == sc.frame && f.options.Quality > 0 {
		v.film = sc.film
	}
	return v
}

func (f *Feed) countLocked(plan *patch.Plan, sc *scene) {
	counters := &f.publisher.Counters
	counters.Updates.Add(1)
	counters.RecalledTiles.Add(uint64(len(plan.Recalled)))
	for kind, cost := range plan.CostsBy {
		if cost > 0 {
			counters.BytesBy[kind].Add(uint64(cost))
		}
	}
	if plan.Patch.Refinement {
		counters.RefinementBytes.Add(uint64(plan.Cost))
	}
	if sc.number > f.number {
		counters.SkippedFrames.Add(sc.number - f.number - 1)
		f.number = sc.number
	}
	// Time in which the viewer was not meant to see a change is no delay.
	if f.readAt = plan.ReadAt; !f.readAt.IsZero() {
		f.readAt = slices.MaxFunc([]time.Time{f.readAt, f.resumedAt, sc.uncoveredAt}, time.Time.Compare)
	}
}
