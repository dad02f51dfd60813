package playback_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/codec/packed"
	"github.com/screenrelay/screenrelay/internal/rig"
)

const s = time.Second

func inOurFormats(t *testing.T, test func(a *archive, film func() *film)) {
	for _, format := range formats[:2] {
		t.Run(format, func(t *testing.T) {
			inArchive(t, func(a *archive) { test(a, func() *film { return newFilm(format, small) }) })
		})
	}
}

// audit writes a log of lines "EVENT TIME SINCE".
func (a *archive) audit(lines ...string) {
	var log []byte
	for _, line := range lines {
		var event, at, since, name string
		_, _ = fmt.Sscan(line, &event, &at, &since, &name)
		stamp := func(text string) client.Time { d, _ := time.ParseDuration(text); return client.TimeOf(origin.Add(d)) }
		log = fmt.Appendf(log, "{\"time\":\"%v\",\"event\":%q,\"since\":\"%v\",\"name\":%q}\n", stamp(at), event, stamp(since), name)
	}
	a.write("audit.jsonl", append(log, "{\"time\":\"19"...))
}

func TestOnlyRealGapsLieBetweenFiles(t *testing.T) {
	inOurFormats(t, func(a *archive, film func() *film) {
		a.wantStory(0, "gap")
		a.put(10*s, film().show(5*ms, 0xa).stillUntil(3*s).Bytes())
		a.put(13*s, film().show(40*ms, 0xb).stillUntil(3*s).Bytes()) // its picture comes 1,035 ms after the last block
		a.put(14*s, nil)
		a.put(16*s, film().Bytes())
		a.put(17*s, []byte("not a recording"))
		a.put(20*s, film().show(0, 0xc).show(s, 0xd).Bytes())
		a.put(48*time.Hour, film().show(0, 0xe).Bytes())
		a.wantStory(0, "gap", "10.005s a", "13.04s b", "15.041s gap", "20s c", "21s d", "21.001s gap")
		a.wantAt(48*time.Hour, "gap") // the future
	})
}

func TestSilenceWithinAFileIsAGap(t *testing.T) {
	inOurFormats(t, func(a *archive, film func() *film) {
		f := film().show(0, 0xa).stillUntil(2 * s)
		f.at = 59 * s // the relay was frozen
		a.put(0, f.show(61*s, 0xb).Bytes())
		a.wantStory(0, "a", "2.001s gap", "1m0s a", "1m1s b", "1m1.001s gap")
	})
}

func TestOfOverlappingFilesTheLaterCounts(t *testing.T) {
	inOurFormats(t, func(a *archive, film func() *film) {
		a.put(0, film().show(0, 0xa).show(12*s, 0xb).stillUntil(30*s).Bytes())
		a.put(10*s, film().show(0, 0xc).stillUntil(5*s).Bytes())
		a.put(25*s, film().show(0, 0xd).stillUntil(10*s).Bytes())
		a.wantStory(0, "a", "10s c", "15.001s b", "25s d", "35.001s gap")
	})
}

func TestTakeoversAndStaleSpellsHaveNoPicture(t *testing.T) {
	inOurFormats(t, func(a *archive, film func() *film) {
		a.put(0, film().show(0, 0xa).hide(10050*ms).show(20030*ms, 0xb).hide(30*s).show(33*s, 0xc).hide(50*s).show(60*s, 0xd).stillUntil(70*s).Bytes())
		a.audit("takeover 10.02s 10s", "made_private 11s 10s", "end 20s 10s", "lockout 40s 40s", "end 41s 40s", "takeover 50s 50s", "end 52s 50s")
		story := []string{"a", "10s takeover", "20.03s b", "30s stale", "33s c", "40s takeover", "41.001s c", "50s takeover", "54.001s stale", "1m0s d", "1m10.001s gap"}
		a.wantStory(0, story...)
		a.index()
		a.wantStory(0, story...)

		line, err := a.Timeline(a.Context(), origin, origin.Add(time.Hour), 1)
		rig.Check(a, err)
		a.wantSpans(line.Recorded, "0s-9.999s", "20.03s-29.999s", "33s-39.999s", "41.001s-49.999s", "1m0s-1m10s")
		a.wantTakeovers("10s-20s ", "40s-41s ", "50s-52s ")

		a.audit("end 20s 10s") // after a rotation
		a.wantAt(10*s, "takeover")
		a.wantAt(51*s, "stale")
	})
}

func TestTheAuditLogAloneTellsWhoTookOver(t *testing.T) {
	inArchive(t, func(a *archive) {
		a.audit("end 5s 2s Al", "takeover 10s 10s Ada", "made_private 11s 10s Ada", "end 20s 10s Ada", "takeover 20s 20s Bo", "takeover 30s 30s Cy", "end 40s 30s Cy")
		a.wantTakeovers("2s-5s Al", "10s-20s Ada", "20s-29.999s Bo", "30s-40s Cy")
	})
}

func (a *archive) wantTakeovers(want ...string) {
	a.Helper()
	line, err := a.Timeline(a.Context(), origin, origin.Add(time.Hour), 1)
	rig.Check(a, err)
	var got []string
	for _, held := range line.Takeovers {
		got = append(got, fmt.Sprint(held.Start.Sub(origin), "-", held.End.Sub(origin), " ", held.Name))
	}
	if !slices.Equal(got, want) {
		a.Errorf("the takeovers are %q, want %q", got, want)
	}
}

func TestTheNewestPictureLastsOnlyAsFarAsItIsRecorded(t *testing.T) {
	inArchive(t, func(a *archive) {
		began := time.Since(origin) - 11*s
		a.put(began, newFilm("packed", small).show(0, 0xa).stillUntil(10*s).Bytes())
		cursor := a.seek(began)
		defer cursor.Close()
		if last, more := cursor.Peek(); more || last.At.Sub(origin) != began+10*s {
			a.Errorf("it lasts for %v, and there is more: %v", last.At.Sub(origin)-began, more)
		}
	})
}

func (a *archive) wantSpans(spans []client.Span, want ...string) {
	a.Helper()
	var got []string
	for _, span := range spans {
		got = append(got, fmt.Sprint(span.Start.Sub(origin), "-", span.End.Sub(origin)))
	}
	if !slices.Equal(got, want) {
		a.Errorf("the spans are %q, want %q", got, want)
	}
}

func TestTheJournalTellsOfTakeoversThatTheAuditLogLacks(t *testing.T) {
	inArchive(t, func(a *archive) {
		a.put(24*time.Hour, newFilm("packed", small).show(0, 0xa).stillUntil(30*s).Bytes())
		a.audit("takeover 24h0m10s 24h0m10s") // and then the disk was full
		for _, e := range []client.Event{
			{Type: client.ControlTaken}, {Type: client.ControlReturned, Since: client.TimeOf(time.Now().Add(10 * s))}, {Type: client.ControlTaken},
		} {
			time.Sleep(10 * s)
			a.journal.Add(e)
		}
		time.Sleep(time.Minute)
		a.wantStory(24*time.Hour, "a", "24h0m10s takeover", "24h0m20.001s a", "24h0m30s takeover")
		a.wantAt(25*time.Hour, "gap")
	})
}

func TestADarkScreenIsNoNotice(t *testing.T) {
	inArchive(t, func(a *archive) {
		f := newFilm("tight", small).show(0, 0x202020).hide(s)
		f.paint(image.Rect(5, 95, 6, 96), plain(0x800000))
		a.put(0, f.end(2*s).Bytes())
		a.wantStory(0, "202020", "1s stale", "2s 3f1020", "2.001s gap")
	})
}

func TestASharperPictureBelongsToItsMoment(t *testing.T) {
	inArchive(t, func(a *archive) {
		f := newFilm("packed", small).show(0, 0xa).show(s, 0xb0)
		f.sharpens = true
		a.put(0, f.show(3500*ms, 0xb1).show(5*s, 0xc).Bytes())
		a.wantStory(0, "a", "1s b1", "5s c", "5.001s gap")
		cursor := a.seek(4 * s)
		defer cursor.Close()
		if since := cursor.Now().At.Sub(origin); since != s {
			a.Errorf("it is shown since %v", since)
		}
	})
}

func TestDamageLosesNothingBeforeIt(t *testing.T) {
	inOurFormats(t, func(a *archive, film func() *film) {
		f := film().show(0, 0xa).stillUntil(2 * s)
		from := f.Len()
		to := f.show(3*s, 0xb).Len()
		f.paint(image.Rect(1, 1, 9, 9), plain(0xf))
		f.end(4 * s).packer = packed.Encoder{} // for a key picture
		whole := f.show(6*s, 0xc).Bytes()
		harm := func(at int, with ...byte) []byte {
			return slices.Replace(slices.Clone(whole), at, at+len(with), with...)
		}
		for _, file := range [][]byte{
			whole[:from+2], whole[:to-1], harm(from, 0x7F), harm(to-4, 0x7F), harm(from, make([]byte, to-from)...),
		} {
			a.restart()
			a.put(0, file)
			a.wantStory(0, "a", "2.001s gap")
		}
		a.restart()
		a.put(0, harm(from+24, 0xFF, 0xFF, 0xFF, 0xFF))
		if a.index(); f.format == "packed" {
			a.wantStory(0, "a", "3s gap", "6s c", "6.001s gap") // from its next key picture
		} else {
			a.wantAt(3*s, "gap")
			a.wantAt(4*s, "gap")
			a.wantAt(6*s, "gap")
		}
	})
}

// Other programs' blocks are whatever came from the socket.
func TestBlocksNeedNotBeUpdates(t *testing.T) {
	inArchive(t, func(a *archive) {
		in, err := fbs.NewReader(&newFilm("raw", small).show(0, 0xa).show(2*s, 0xb).show(4*s, 0xc).Buffer)
		rig.Check(a, err)
		var file bytes.Buffer
		out := fbs.NewWriter(&file)
		for data, at, err := in.ReadBlock(); err == nil; data, at, err = in.ReadBlock() {
			for part := range slices.Chunk(data, 13) {
				rig.Check(a, out.WriteBlock(part, at))
			}
		}
		a.put(0, file.Bytes())
		a.wantStory(0, "a", "2s b", "4s c", "4.001s gap")
	})
}

func TestAMomentThatIsAboutToBeWrittenIsAwaited(t *testing.T) {
	inOurFormats(t, func(a *archive, film func() *film) {
		const start = 24 * time.Hour
		f := film().show(0, 0xa)
		name := a.put(start, f.Bytes())
		go func() {
			for _, colour := range []uint32{0, 0xb} {
				if time.Sleep(s); colour != 0 {
					f.show(2*s, colour)
				}
				rig.Check(a, os.WriteFile(a.path(name), f.stillUntil(s).Bytes(), 0o600))
			}
		}()
		time.Sleep(310 * ms)
		a.wantAt(start+400*ms, "gap") // the future
		cursor := a.seek(start + 305*ms)
		defer cursor.Close()
		for _, want := range []string{"a", "b", "gap"} {
			got := told(cursor.Now(), cursor.Picture())
			if _, err := cursor.Next(a.Context()); got != want || !errors.Is(err, io.EOF) {
				a.Fatalf("got %s and then %v, want %s and the end", got, err, want)
			}
			time.Sleep(1600 * ms)
			_, _ = cursor.Next(a.Context())
		}
	})
}

func TestTheTimelineCountsChangesAndActions(t *testing.T) {
	inOurFormats(t, func(a *archive, film func() *film) {
		line, err := a.Timeline(a.Context(), time.Time{}, time.Time{}, 2)
		if err != nil || !line.First.IsZero() || !slices.Equal(line.Activity, []int{0, 0}) {
			a.Errorf("with nothing kept: %+v, %v", line, err)
		}
		const start = 24 * time.Hour
		f := film().show(0, 0xa).show(2500*ms, 0xb).stillUntil(4 * s)
		f.paint(image.Rect(0, 0, 75, 50), plain(0xc))
		a.put(start, f.end(4*s).hide(5*s).show(6*s, 0xd).show(6999*ms, 0xe).Bytes())
		for _, pause := range []time.Duration{s, 0, 2500 * ms} {
			time.Sleep(pause)
			a.journal.Add(client.Event{Type: client.ActionDone})
		}
		a.journal.Add(client.Event{Type: client.Navigation})
		a.index()
		line, err = a.Timeline(a.Context(), time.Time{}, time.Time{}, 7)
		rig.Check(a, err)
		got := fmt.Sprint(line.First.Sub(origin), line.Last.Sub(origin), line.Activity, line.Actions)
		if want := "24h0m0s 24h0m6.999s [0 0 100 0 51 0 100] [0 2 0 1 0 0 0]"; got != want {
			a.Errorf("got %s, want %s", got, want)
		}
	})
}
