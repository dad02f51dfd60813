package devtools

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"
)

// A reader follows a bench's browser, which has one tab, "tab".
type reader struct {
	*bench
	news chan string
}

// follow asks for the news of what has been set going in the last while.
func (b *bench) follow(while time.Duration) reader {
	conn, err := Follow(b.t.Context(), b.dial(), time.Now().Add(-while))
	if err != nil {
		b.t.Fatal(err)
	}
	r := reader{b, make(chan string, 1000)}
	go func() {
		for text, err := conn.Read(); err == nil; text, err = conn.Read() {
			var n News
			_ = json.Unmarshal(text, &n)
			r.news <- fmt.Sprint(n.Kind, " ", n.URL, n.Name, n.Title, map[bool]string{true: "?"}[n.Doubtful])
		}
	}()
	return r
}

func (b *bench) beginTab() {
	b.answer("Target.setDiscoverTargets", 1)
	b.say(`{"method":"Target.targetCreated","params":{"targetInfo":{"targetId":"tab","type":"page"}}}`)
	b.answer("Page.getFrameTree", 1)
}

func (b *bench) setOut() {
	b.say(`{"method":"Page.frameStartedNavigating","sessionId":"tab","params":{"frameId":"tab","url":"http://site/a#top"}}`)
	time.Sleep(time.Second)
}

func (b *bench) comeTo(url string) {
	b.say(`{"method":"Page.frameNavigated","sessionId":"tab","params":{"frame":{"id":"tab","url":%q}}}`, url)
}

func (b *bench) download(frame, name string) {
	b.say(`{"method":"Browser.downloadWillBegin","params":{"frameId":%q,"url":"http://site/%s","suggestedFilename":"%[2]s.txt"}}`, frame, name)
}

// want plays a tab whose history has those entries, and returns how often it was asked for them.
func (r reader) want(entries string, want ...string) (asked int) {
	r.t.Helper()
	for range 2 * titlePatience / titleEvery {
		time.Sleep(titleEvery)
		for _, c := range r.take("Page.getNavigationHistory") {
			asked++
			r.say(`{"id":%d,"result":{"entries":[%s]}}`, c.ID, entries)
		}
	}
	var got []string
	for len(r.news) > 0 {
		got = append(got, <-r.news)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("got %q, want %q", got, want)
	}
	return asked
}

func TestNewsIsOfWhatWasSetGoingSince(t *testing.T) {
	onBench(t, func(b *bench) {
		b.beginTab()
		b.setOut()
		r := b.follow(0)
		b.comeTo("http://theirs/")
		r.want("")
		b.setOut()
		b.comeTo("http://theirs/?refreshed")
		r.want("")

		b.setOut()
		late := b.follow(0)
		b.download("tab", "a")
		r.want("", "download_began a.txt")
		late.want("")

		b.setOut()
		b.comeTo("http://ours/")
		r.want(`{"url":"http://theirs/","title":"Theirs"},{"url":"http://user:password@ours/","title":"Ours"}`, "navigated http://ours/Ours")
		b.follow(6*time.Second).want("", "navigated http://ours/Ours")
	})
}

func TestADownloadThatNoNavigationAskedForMayBeAsOldAsItsTab(t *testing.T) {
	onBench(t, func(b *bench) {
		early := b.follow(time.Second)
		b.beginTab()
		time.Sleep(time.Second)
		late := b.follow(0)
		b.say(`{"method":"Page.frameAttached","sessionId":"tab","params":{"frameId":"inner"}}`)
		b.setOut()
		b.download("tab", "link")
		b.download("tab", "a")
		b.download("inner", "framed")
		b.download("unknown", "stray")
		early.want("", "download_began link.txt", "download_began a.txt", "download_began framed.txt", "download_began stray.txt?")
		late.want("", "download_began link.txt?", "download_began a.txt", "download_began framed.txt?", "download_began stray.txt?")
	})
}

func TestARestoredTabIsNoNews(t *testing.T) {
	onBench(t, func(b *bench) {
		r := b.follow(time.Hour)
		b.beginTab()
		b.comeTo("http://theirs/")
		r.want(`{"url":"http://theirs/","title":"Theirs","transitionType":"reload"}`)
	})
}

func TestAFloodOfVisitsCostsFewQuestions(t *testing.T) {
	onBench(t, func(b *bench) {
		r := b.follow(time.Hour)
		b.beginTab()
		var want []string
		for i := range 1000 {
			if b.comeTo(fmt.Sprint("http://loop/", i)); i < maxVisits-1 || i == 999 {
				want = append(want, fmt.Sprint("navigated http://loop/", i))
			}
		}
		if asked := r.want("", want...); asked > int(titlePatience/titleEvery) {
			t.Errorf("it was asked for titles %d times", asked)
		}
	})
}

func TestATabFromBeforeTheHubIsNewsOnlyWhereTheBotSendsIt(t *testing.T) {
	for _, c := range []struct {
		sent       bool
		transition string
		want       []string
	}{{true, "typed", []string{"navigated http://site/aA"}}, {false, "typed", nil}, {true, "reload", nil}} {
		onBench(t, func(b *bench) {
			r := b.follow(time.Hour)
			b.say(`{"method":"Target.targetCreated","params":{"targetInfo":{"targetId":"tab","type":"page"}}}`)
			if b.showThread("own"); c.sent { // and Page.getFrameTree is still unanswered
				b.connect(Caller{}, "tab").send("Page.navigate", "")
				b.take("Page.navigate")
			}
			b.setOut()
			b.comeTo("http://site/a")
			r.want(fmt.Sprintf(`{"url":"http://site/a","title":"A","transitionType":%q}`, c.transition), c.want...)
		})
	}
}
