package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/bench/internal/reel"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/link"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
)

const (
	filmRunUp  = 3 * time.Second
	filmJudged = workload.FilmLength - filmRunUp
)

// A cinema is a screen with a film ready to play.
type cinema struct {
	*rig.Scope
	footage string
	xvnc    *rig.Xvnc
	film    *workload.Film
	reel    reel.Reel
}

// inCinemas measures each kind of footage in turn.
func (b *bench) inCinemas(footages []workload.Footage, measure func(*cinema) []row) (rows []row) {
	for _, footage := range footages {
		c := &cinema{Scope: rig.NewScope(b), footage: footage.Name, reel: reel.Reel{Covered: workload.CaptionArea.Sub(workload.FilmArea.Min)}}
		c.xvnc = rig.StartXvnc(c, rig.XvncOptions{Size: workload.Size})
		c.film = workload.NewFilm(c, c.xvnc.Display, footage, c.reel.Add)
		rows = append(rows, measure(c)...)
		c.Close()
	}
	return rows
}

func filmOverLinks(b *bench) []row {
	return b.inCinemas(b.footages, func(c *cinema) (rows []row) {
		for _, profile := range b.links {
			var baseline screening
			for _, viewer := range b.chosen(stillsClient) {
				var got screening
				for pass := range b.passes {
					b.screen(c, viewer, profile, pass, &got)
				}
				switch viewer {
				case baselineClient:
					baseline = got
				case floorClient:
					rows = append(rows, floorRow(c.footage, profile, got))
				default:
					rows = append(rows, filmRows(c.footage, profile, viewer, baseline, got)...)
				}
			}
		}
		return rows
	})
}

// screen plays the film once to a new viewer, and adds what it saw to the result.
func (b *bench) screen(c *cinema, viewer client, profile link.Profile, pass int, result *screening) {
	c.xvnc.Fill(workload.FilmArea, 0) // or the first picture would take long to refine
	r := b.newRemoteWith(c.xvnc, viewer, profile, b.seed+uint64(pass), onGlass)
	defer r.Close()
	var played []showing
	script := c.film.Script(func(frame int) { played = append(played, showing{frame, time.Now()}) })
	frames := func(d time.Duration) int { return int(d.Seconds() * workload.FilmRate) }

	r.glass.Reserve(frames(filmJudged) * 4 * workload.Size.X * workload.FilmArea.Dy())
	profiled := r.startProfile(workload.FilmLength)
	script[:frames(filmRunUp)].Play()
	defer time.AfterFunc(filmJudged/2, r.link.StepDown).Stop()
	recording := r.glass.Record(r.place)
	r.link.Down.Take()
	cpu := r.bridge.CPU(r)
	script[frames(filmRunUp):frames(workload.FilmLength)].Play()
	ended, shots := time.Now(), recording.Stop()
	result.sent, result.cpu = result.sent.Plus(r.link.Down.Take()), result.cpu+r.bridge.CPU(r)-cpu
	result.rests = append(result.rests, r.untilExact(ended))
	result.dimmed += r.dimmed()
	profiled()

	name := fmt.Sprintf("film-%s-%s-%s-%d", c.footage, profile.Name, viewer.name, pass)
	for i := range 4 {
		b.saveShot(fmt.Sprint(name, "-", i), shots[i*(len(shots)-1)/3], r.place)
	}
	b.judge(c, played, shots, r.place, ended, result)
}

// floorRow shows how much the machine and the method can see at best.
func floorRow(footage string, profile link.Profile, floor screening) row {
	return row{
		measure:  fmt.Sprintf("Film, %s, %s link, the floor: frames a second, median age", footage, profile.Name),
		baseline: fmt.Sprintf("%.1f, %s", floor.rate(), wholeMilliseconds(floor.age(50))),
	}
}

func filmRows(footage string, profile link.Profile, c client, baseline, got screening) []row {
	both := func(measure string, figure func(screening) string) row {
		return besideIf(baseline.took > 0, measure, baseline, got, figure)
	}
	age := func(p int) func(screening) string {
		return func(s screening) string { return wholeMilliseconds(s.age(p)) }
	}
	aimed := func(r row, target string, met bool) row {
		if profile != link.Poor || c.transport == "" {
			return r
		}
		return r.aim(target, met)
	}
	share := func(count, of int) string { return fmt.Sprintf("%.1f%%", 100*float64(count)/float64(max(of, 1))) }
	title := fmt.Sprintf("Film, %s, %s link, %s: frames a second", footage, profile.Name, c.label)
	return slices.Concat([]row{
		aimed(both(title, func(s screening) string { return fmt.Sprintf("%.1f", s.rate()) }), "24", got.rate() >= 24),
		aimed(both("… luma PSNR", func(s screening) string { return fmt.Sprintf("%.1f dB", s.psnr()) }), "35 dB", got.psnr() >= 35),
		aimed(both("… age, median", age(50)), "250 ms", len(got.ages) > 0 && got.age(50) <= 250*time.Millisecond),
		both("… age, p95", age(95)),
		both("… longest freeze", func(s screening) string { return wholeMilliseconds(s.freeze) }),
		both("… pictures that are whole", func(s screening) string { return share(s.whole, s.pictures) }).aim("all", got.whole == got.pictures),
		both("… with the text beside it exact", func(s screening) string { return share(s.exactBeside, s.pictures) }).aim("all", got.exactBeside == got.pictures),
		aimed(both("… with the text over it exact", func(s screening) string { return share(s.exactOver, s.pictures) }), "all", got.exactOver == got.pictures),
		both("… sent meanwhile", func(s screening) string { return bitRate(s.sent.Bytes, s.took) }),
		droppedRow(baseline.sent, got.sent),
		both("… CPU of websockify or the relay", func(s screening) string { return cores(s.cpu, s.took) }),
		restRow("… from its end to an exact picture", baseline.rests, got.rests),
	}, dimmedRows(c, got.dimmed))
}

// filmEcho is busy-echo with a film for the motion.
func filmEcho(b *bench) []row {
	return b.inCinemas(b.footages[:1], func(c *cinema) []row {
		return b.echoes(c.xvnc, scene{
			name: "beside a film, " + c.footage, motion: c.film.Script(func(int) {}), area: workload.FilmArea,
			allowance: 60 * time.Millisecond, setting: overTLS,
		})
	})
}
