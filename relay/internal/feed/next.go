package feed

import (
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/frame"
	"github.com/screenrelay/screenrelay/relay/internal/patch"
)

// Next implements picture.Feed.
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
	if f.pacer.WantsProbe() && !f.options.OnRequest {
		return picture.Update{Patch: new(picture.Patch)}, true
	}
	sc := f.stage.scene.Load()
	target, planner, hidden := f.viewLocked(sc)
	if target.Size != f.holding.Size() {
		f.holding = f.stage.blank(target.Size)
		return picture.Update{Size: target.Size}, true
	}
	if !hidden && sc.cursor != nil && sc.cursor != f.cursor {
		f.cursor = sc.cursor
		return picture.Update{Cursor: sc.cursor}, true
	}
	if !hidden && sc.title != f.title {
		f.title = sc.title
		return picture.Update{Title: &sc.title}, true
	}
	return f.pixelsLocked(sc, target, planner, now)
}

// echoLocked returns what may be the echo of the person's input. It travels alone, and even on a full link.
func (f *Feed) echoLocked(now time.Time) (picture.Update, bool) {
	if acted := f.acted.Load(); acted == nil || now.Sub(*acted) > echoWithin || f.options.OnRequest || f.pacer.Budget() == 0 || !f.pacer.RoomForEcho() {
		return picture.Update{}, false
	}
	sc := f.stage.scene.Load()
	target, planner, _ := f.viewLocked(sc)
	if target.Size != f.holding.Size() || f.holding.Shows(target) {
		return picture.Update{}, false
	}
	plan := planner.PlanEcho(patch.Request{From: f.holding, To: target, Profile: f.options.Profile})
	if plan == nil {
		return picture.Update{}, false
	}
	f.holding = plan.Result
	f.tiles.changed(now)
	f.countLocked(plan, sc)
	return picture.Update{Patch: &plan.Patch}, true
}

// pixelsLocked returns what is due of the picture, and sets the alarm for what will be.
func (f *Feed) pixelsLocked(sc *scene, target *frame.Frame, planner *patch.Planner, now time.Time) (picture.Update, bool) {
	if runs := f.tiles.keep(f, target, now); runs != nil {
		return picture.Update{Keep: runs}, true
	}
	request := patch.Request{To: target, Profile: f.options.Profile, Focus: f.focus}
	if !f.options.OnRequest {
		request.Budget = f.pacer.Budget()
	}
	for !f.holding.Shows(target) || reached(f.holding.RefinableAt(), now) {
		request.From, request.Cached = f.holding, f.tiles.lookUp(f, target)
		plan := planner.Plan(request)
		f.holding = plan.Result
		f.tiles.changed(now)
		if len(plan.Patch.Ops)+len(plan.Recalled) > 0 {
			f.countLocked(plan, sc)
			return picture.Update{Patch: &plan.Patch, Recall: f.tiles.recall(plan, target.Grid)}, true
		}
	}
	alarm := f.holding.RefinableAt()
	if keepAt := f.tiles.keepAt; alarm.IsZero() || reached(keepAt, alarm) {
		alarm = keepAt
	}
	if !alarm.IsZero() {
		f.wakeInLocked(alarm.Sub(now))
	}
	return picture.Update{}, false
}

// reached reports whether a time is set and has come.
func reached(at, now time.Time) bool { return !at.IsZero() && !at.After(now) }

// viewLocked picks the frame that this viewer may see, and the planner whose caches may hold it.
func (f *Feed) viewLocked(sc *scene) (target *frame.Frame, planner *patch.Planner, hidden bool) {
	if f.notice != nil {
		return f.notice, f.stage.planner, true
	}
	target, planner = sc.frame, f.stage.planner
	hidden = sc.curtain != nil && (f.id == "" || f.id != sc.insider)
	if hidden {
		target = sc.curtain
	} else if sc.curtain != nil {
		planner = sc.insiderPlanner
	}
	if !hidden && sc.dimmed != nil && f.options.DimStale {
		target = sc.dimmed()
	}
	if f.options.FixedSize && target.Size != f.holding.Size() {
		target = target.Fitted(f.holding.Size())
	}
	return target, planner, hidden
}

func (f *Feed) countLocked(plan *patch.Plan, sc *scene) {
	counters := &f.stage.Counters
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
