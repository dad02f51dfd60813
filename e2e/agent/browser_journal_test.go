package agent_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// A journalReader goes through a desk's journal from its start.
type journalReader struct {
	*desk
	site  string // which is left out of addresses
	after uint64
}

// next waits for so many entries of some types, and describes each in a few words.
func (r *journalReader) next(count int, types ...client.EventType) (entries []client.Event, words []string) {
	r.t.Helper()
	for deadline := time.Now().Add(rig.Patience); len(entries) < count && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		page, err := r.asHuman().History(r.t.Context(), r.after)
		rig.Check(r.t, err)
		for _, e := range page.Events {
			ownLook := e.Action == "screenshot" && e.Via == "http" // of wantMarked
			if r.after = e.Seq; slices.Contains(types, e.Type) && !ownLook {
				entries, words = append(entries, e), append(words, r.describe(e))
			}
		}
	}
	return entries, words
}

func (r *journalReader) describe(e client.Event) string {
	words := []string{e.Action, e.Keys, strings.TrimPrefix(e.URL, r.site), e.Title, e.Name}
	if e.Length > 0 {
		words = append(words, fmt.Sprint(e.Length))
	}
	if e.Size != nil {
		words = append(words, fmt.Sprint(*e.Size))
	}
	if e.Error != "" {
		words = append(words, "failed")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func (r *journalReader) want(types []client.EventType, want ...string) []client.Event {
	r.t.Helper()
	entries, got := r.next(len(want), types...)
	if !slices.Equal(got, want) {
		r.t.Fatalf("the journal has\n%q, want\n%q", got, want)
	}
	return entries
}

func (r *journalReader) wantActions(want ...string) []client.Event {
	r.t.Helper()
	return r.want([]client.EventType{client.ActionDone}, want...)
}

func (r *journalReader) wantNews(want ...string) {
	r.t.Helper()
	r.want([]client.EventType{client.Navigation, client.Download}, want...)
}

// wantNoSecret searches all that the relay has stored but for the screen's folder, where a person's download belongs.
func (d *desk) wantNoSecret() {
	d.t.Helper()
	rig.Check(d.t, filepath.WalkDir(d.relay.StateDir, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "files" {
			return filepath.SkipDir
		}
		if text, _ := os.ReadFile(path); bytes.Contains(text, []byte("secret")) {
			d.t.Errorf("%s has a secret:\n%s", path, text)
		}
		return nil
	}))
}

// wantMarked checks that an entry's coordinate is on the form's red spot, on the screen itself.
func (d *desk) wantMarked(e client.Event) {
	d.t.Helper()
	if len(e.Coordinate) != 2 {
		d.t.Fatalf("%s has no coordinate", e.Action)
	}
	rig.Retry(d.t, "the mark", func() error {
		screen, err := png.Decode(bytes.NewReader(d.expect("ok", "GET /capture", "").body))
		rig.Check(d.t, err)
		var spot image.Rectangle
		for y := range screen.Bounds().Dy() {
			for x := range screen.Bounds().Dx() {
				if color.RGBAModel.Convert(screen.At(x, y)) == (color.RGBA{R: 255, A: 255}) {
					spot = spot.Union(image.Rect(x, y, x+1, y+1))
				}
			}
		}
		if at := image.Pt(e.Coordinate[0], e.Coordinate[1]); spot.Dx() > 10 || spot.Dy() > 10 || !at.In(spot.Inset(-1)) {
			return fmt.Errorf("it is at %v, and the spot at %v", at, spot)
		}
		return nil
	})
}

func TestDevToolsActionsAreInTheJournal(t *testing.T) {
	d := newBrowserDesk(t)
	site := rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/frame" {
			fmt.Fprint(w, `<!doctype html><div id=spot style="margin: 30px; width: 6px; height: 6px; background: red"></div>`)
			return
		}
		fmt.Fprint(w, `<!doctype html><body style="width: 3000px; height: 3000px"><input id=text><input id=file type=file><br>
			<select><option>a<option>b</select><button onclick="confirm('Sure?')">ask</button><br><iframe src=/frame></iframe>`)
	}))
	journal, expect := &journalReader{desk: d, site: site}, d.startPlaywright().expect
	do := func(code string) {
		t.Helper()
		expect("all went well", "let page = bot.page; "+code+`; return "all went well"`)
	}
	const clickSpot = `await page.frames()[1].click("#spot")`

	do(fmt.Sprintf(`await bot.connect(); page = bot.page; await page.goto("%s/form?secret"); %s`, site, clickSpot))
	atOnce, err := d.asHuman().History(t.Context(), 0)
	rig.Check(t, err)
	if !slices.ContainsFunc(atOnce.Events, func(e client.Event) bool { return e.Action == "left_click" }) {
		t.Error("a click that has been answered is not yet in the journal")
	}
	click := journal.wantActions("open_tab about:blank", "open_url /form", "left_click")[2]
	if d.wantMarked(click); click.Via != "devtools" || click.Run != d.state().Run.ID {
		t.Errorf("the click is %+v", click)
	}
	do(`await page.fill("#text", "secret"); await page.locator("#text").pressSequentially("Secret é1"); await page.press("#text", "Control+a");
		await page.keyboard.press("Enter"); await page.dblclick("#text"); await page.click("#text", { button: "middle" });
		await page.mouse.move(300, 300); await page.mouse.down(); await page.mouse.move(340, 320, { steps: 5 }); await page.mouse.up();
		await page.title(); await page.inputValue("#text"); await page.locator("select").textContent(); await page.selectOption("select", "b");
		await page.setInputFiles("#file", { name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("secret") });
		for (let i = 0; i < 20; i++) await page.evaluate(() => "secret");
		await page.screenshot(); await page.mouse.wheel(0, 5); await page.mouse.wheel(0, 5);
		await page.evaluate(() => { throw new Error("secret") }).catch(String)`)
	drag := journal.wantActions("type 6", "type 9", "key ctrl+a", "key Enter", "double_click", "middle_click", "left_click_drag",
		"select_option", "upload_file", "script", "screenshot", "scroll", "script failed")[6]
	if len(drag.Start) != 2 || drag.Coordinate[0]-drag.Start[0] != 40 || drag.Coordinate[1]-drag.Start[1] != 20 {
		t.Errorf("the drag went from %v to %v", drag.Start, drag.Coordinate)
	}
	do(`page.once("dialog", (dialog) => dialog.accept()); await page.click("button")`)
	if _, got := journal.next(2, client.ActionDone); !slices.Equal(slices.Sorted(slices.Values(got)), []string{"accept_dialog", "left_click"}) {
		t.Errorf("a click that opens a dialog is %q", got)
	}

	t.Log("an emulated phone in a window of its own")
	do(fmt.Sprintf(`await page.goto("about:blank"); page = bot.phone = await bot.browser.newPage({ viewport: { width: 500, height: 300 }, isMobile: true, hasTouch: true, deviceScaleFactor: 3 });
		await page.goto("%s/frame"); await page.tap("#spot")`, site))
	d.wantMarked(journal.wantActions("open_url about:blank", "open_tab about:blank", "open_url /frame", "left_click")[3])
	do(`await bot.phone.close(); await page.goto("` + site + `/form")`)
	journal.wantActions("close_tab", "open_url /form")

	t.Log("a zoomed page, and a page behind another")
	d.act(`{"action": "left_click", "coordinate": [400, 400]}, {"action": "key", "text": "ctrl+plus", "repeat": 3}`)
	do(`await page.waitForFunction(() => devicePixelRatio === 1.5)`)
	journal.next(3, client.ActionDone)
	do(clickSpot)
	d.wantMarked(journal.wantActions("left_click")[0])
	do(`const front = await page.context().newPage(); await page.mouse.click(300, 300); await front.goto("http://no.invalid").catch(String); await front.close()`)
	if behind := journal.wantActions("open_tab about:blank", "left_click", "open_url http://no.invalid/ failed", "close_tab")[1]; behind.Coordinate != nil {
		t.Errorf("a click in a hidden tab is marked at %v", behind.Coordinate)
	}

	t.Log("Puppeteer, with the viewport that it emulates by default, and still zoomed")
	do(fmt.Sprintf(`await bot.browser.close(); bot.browser = await (await import("puppeteer-core")).connect({ browserWSEndpoint: %q });
		page = bot.page = await bot.browser.newPage(); await page.goto("%s/form"); await page.type("#text", "secret"); await page.title();
		await page.click("#text", { count: 3 }); await (await page.$("#file")).uploadFile("testdata/drags.html"); await page.select("select", "b"); %s`, d.cdpURL()+"?token="+d.agent, site, clickSpot))
	d.wantMarked(journal.wantActions("open_tab about:blank", "open_url /form", "type 6", "triple_click", "upload_file drags.html", "select_option", "left_click")[6])

	t.Log("the relay's own errands are noted once")
	d.act(fmt.Sprintf(`{"action": "open_url", "url": "%s/frame"}`, site))
	do(`await page.reload()`)
	if errand := journal.wantActions("open_url /frame", "reload")[0]; errand.Via != "http" {
		t.Errorf("open_url came by %s", errand.Via)
	}
	d.wantNoSecret()
}

// newsSite has pages that do as they are told, and holds back what is slow.
type newsSite struct {
	*site
	other   string // the same at another address, since a browser makes only six connections to each
	release chan struct{}
}

func newNewsSite(t *testing.T) newsSite {
	s := newsSite{site: &site{orders: make(chan string)}, release: make(chan struct{})}
	pages := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.fetched.Store(r.URL.Path, true)
		name := strings.TrimPrefix(r.URL.Path, "/")
		if strings.HasSuffix(name, ".txt") {
			w.Header().Set("Content-Disposition", "attachment")
			w.Header().Set("X-Content-Type-Options", "nosniff")
		}
		if strings.HasPrefix(name, "long") {
			fmt.Fprint(w, "first ")
			_ = http.NewResponseController(w).Flush()
		}
		if strings.HasPrefix(name, "slow") || strings.HasPrefix(name, "long") {
			select {
			case <-s.release:
			case <-r.Context().Done():
			}
		}
		switch name {
		case "orders":
			select {
			case order := <-s.orders:
				fmt.Fprint(w, order)
			case <-r.Context().Done():
			}
		case "pause": // holds up the first frame, before which the browser drops clicks
			time.Sleep(1500 * time.Millisecond)
		case "moved":
			http.Redirect(w, r, "/plain?secret#secret", http.StatusFound)
		case "plain":
			fmt.Fprint(w, `<!doctype html><script>setTimeout(() => history.back(), 300)</script>`)
		case "start":
			fmt.Fprint(w, `<!doctype html><title>Start</title><a href=/moved style="position: fixed; inset: 0"></a>
				<script>onpageshow = async () => { for (;;) eval(await (await fetch("/orders", { signal: (window.asking = new AbortController()).signal })).text()) };
				onload = () => requestAnimationFrame(() => { const pause = new XMLHttpRequest(); pause.open("GET", "/pause", false); pause.send() });
				onpagehide = () => asking.abort()</script>`)
		default:
			fmt.Fprintf(w, `<!doctype html><title>%s</title><script>fetch("/ran" + location.pathname)</script>`, name)
		}
	})
	s.url, s.other = rig.StartSite(t, pages), rig.StartSite(t, pages)
	return s
}

func TestNavigationsAndDownloadsAreInTheJournalButForATakeover(t *testing.T) {
	profile := browserProfile(rig.Dir(t))
	d, site := newDesk(t, "--browser-profile", string(profile)), newNewsSite(t)
	profile.quitAfter(t)
	journal := &journalReader{desk: d, site: site.url}
	botActs := func() { d.expect("ok", "GET /capture", ""); d.act(`{"action": "mouse_move", "coordinate": [1, 1]}`) }

	d.act(fmt.Sprintf(`{"action": "open_url", "url": "%s/start"}`, site.url))
	journal.wantNews("/start Start")
	d.act(`{"action": "left_click", "coordinate": [400, 400]}`)
	site.await(t, "/plain")
	journal.wantNews("/plain", "/start Start")
	site.order(t, `history.pushState(0, "", "/inbox?secret"); setTimeout(() => document.title = "Inbox", 400)`)
	journal.wantNews("/inbox Inbox")
	site.order(t, `window.popup = open("/popup")`)
	journal.wantNews("/popup popup")
	open := func(origin, path string) {
		t.Helper()
		site.order(t, fmt.Sprintf(`open("%s%s")`, origin, path))
		site.await(t, path)
	}
	awaitFiles := func(what, text string, count int) {
		t.Helper()
		rig.Eventually(t, what, func() bool { return strings.Count(string(d.expect("ok", "GET /files", "").body), text) == count })
	}

	t.Log("what a person opens, and what follows from that after the hand-back")
	takeover := func(name string, takeOver, meanwhile func()) {
		takeOver()
		site.order(t, fmt.Sprintf(`window.theirs?.close(); window.theirs = open("/secret-%s"); history.pushState(0, "", "/pushed-secret-%[1]s"); document.title = "secret"`, name))
		site.await(t, "/ran/secret-"+name)
		open(site.other, "/long-secret-"+name+".txt")
		meanwhile()
		d.handBack()
		site.order(t, fmt.Sprintf(`theirs.location = "/secret-after-%s"`, name))
		site.await(t, "/ran/secret-after-"+name)
		botActs()
		site.order(t, `theirs.location.reload(); history.replaceState(0, "", "?later"); document.title = "secret, later"; popup.location = "/`+name+`"`)
		journal.wantNews(fmt.Sprintf("/%s %[1]s", name))
	}
	takeover("restarted", d.takeOver, d.relay.Restart)
	open(site.url, "/long.txt") // the bot's own, which outlasts the takeovers
	awaitFiles("the bot's download to begin", `"downloading":2`, 1)
	takeover("outside", func() { d.writeLease("human", 1) }, func() { open(site.url, "/secret.txt") })
	takeover("private", func() {
		_, err := d.asHuman().TakeOver(t.Context(), client.Takeover{Private: true})
		rig.Check(t, err)
	}, func() {
		open(site.other, "/slow-secret")
		open(site.other, "/slow-secret.txt")
		site.order(t, `Object.assign(document.createElement("a"), { href: "/slow-link-secret.txt", download: "" }).click()`)
		site.await(t, "/slow-link-secret.txt")
	})
	close(site.release)
	site.await(t, "/ran/slow-secret")
	awaitFiles("the downloads to finish", `"name"`, 7)
	if _, got := journal.next(2, client.Download); !slices.Equal(slices.Sorted(slices.Values(got)), []string{"", "long.txt 94"}) {
		t.Fatalf("the downloads are %q, want the bot's, and one without a name", got)
	}
	open(site.url, "/report.txt")
	journal.wantNews("report.txt 90")
	site.order(t, `location = "/in-place.txt"`)
	journal.wantNews("in-place.txt 92")

	t.Log("a browser that starts again, with the person's tabs")
	end(t, profile.pid(), syscall.SIGINT)
	d.dialBrowser() // which loads them all
	d.act(fmt.Sprintf(`{"action": "open_url", "url": "%s/again"}`, site.url))
	journal.wantNews("/again again")
	d.wantNoSecret()
}
