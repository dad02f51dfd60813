package diary

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/devtools"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
)

// A bench is a diary on a connection to one page, in a window at 50, 60 on a screen with a density of 1.5.
type bench struct {
	*Diary
	t       *testing.T
	lastID  int
	noted   []string
	answers map[string]string // by method; any other succeeds, and "" is never answered
}

func onBench(t *testing.T, test func(*bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{t: t, answers: map[string]string{
			"Browser.getWindowForTarget": `"result":{"bounds":{"left":50,"top":60,"width":700,"height":500,"windowState":"normal"}}`,
			"Page.getLayoutMetrics":      `"result":{"visualViewport":{"clientWidth":1015},"cssVisualViewport":{"clientWidth":676.67,"scale":1,"zoom":1}}`,
			"Runtime.evaluate":           `"result":{"result":{"value":[692,409]}}`,
		}}
		b.Diary = New(func(a deeds.Action) {
			words := strings.Fields(fmt.Sprint(a.Name, " ", a.Keys, " ", a.Text, " ", a.From, " ", a.At, " ", a.Err))
			b.noted = append(b.noted, strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "<nil>" }), " "))
		})
		b.Message([]byte(`{"method":"Target.attachedToTarget","params":{"sessionId":"s","targetInfo":{"targetId":"t","type":"page"}}}`))
		test(b)
	})
}

func (b *bench) send(method, params string) {
	b.t.Helper()
	b.lastID++
	c, err := devtools.ParseCommand(fmt.Appendf(nil, `{"id":%d,"sessionId":"s","method":%q,"params":{%s}}`, b.lastID, method, params))
	if err != nil {
		b.t.Fatal(err)
	}
	b.Command(c, func(question *devtools.Command) { b.reply(question, true) })
	b.reply(c, false)
}

func (b *bench) reply(c *devtools.Command, own bool) {
	answer, chosen := b.answers[c.Method]
	if !chosen {
		answer = `"result":{}`
	}
	if answer != "" && b.Message(fmt.Appendf(nil, `{"id":%d,%s,"sessionId":"s"}`, c.ID, answer)) != own {
		b.t.Errorf("the answer to %s goes to the wrong one", c.Method)
	}
}

func (b *bench) mouse(kind string, x int) {
	b.send("Input.dispatchMouseEvent", fmt.Sprintf(`"type":%q,"x":%d,"y":100,"button":"left","clickCount":1`, kind, x))
}

func (b *bench) click() { b.mouse("mousePressed", 100); b.mouse("mouseReleased", 100) }

func (b *bench) want(want ...string) {
	b.t.Helper()
	time.Sleep(time.Minute)
	b.locked(func() {
		if !slices.Equal(b.noted, want) {
			b.t.Errorf("got %q, want %q", b.noted, want)
		}
		b.noted = nil
	})
}

func TestStrokes(t *testing.T) {
	onBench(t, func(b *bench) {
		b.mouse("mouseMoved", 10)
		b.click()
		b.click()
		b.want("left_click (231,371)", "left_click (231,371)")

		b.mouse("mousePressed", 100)
		b.want("left_mouse_down (231,371)")
		b.mouse("mouseReleased", 200)
		b.want("left_mouse_up (381,371)")

		b.mouse("mousePressed", 100)
		b.send("Input.dispatchDragEvent", `"type":"drop","x":200,"y":100`)
		b.mouse("mouseReleased", 200)
		b.want("left_click_drag (231,371) (381,371)")

		b.mouse("mouseWheel", 1e15)
		b.want("scroll")
	})
}

func TestAPlaceThatCannotBeKnownIsLeftOut(t *testing.T) {
	for why, change := range map[string][2]string{
		"a side panel":      {"Runtime.evaluate", `"result":{"result":{"value":[400,409]}}`},
		"a panel below":     {"Runtime.evaluate", `"result":{"result":{"value":[692,200]}}`},
		"a meddling page":   {"Runtime.evaluate", `"result":{"result":{"value":["wide","high"]}}`},
		"a page that hangs": {"Page.getLayoutMetrics", ""},
		"no window":         {"Browser.getWindowForTarget", `"error":{"code":-32000,"message":"No window"}`},
	} {
		t.Run(why, func(t *testing.T) {
			onBench(t, func(b *bench) {
				b.answers[change[0]] = change[1]
				b.click()
				b.want("left_click")
			})
		})
	}
}

func TestKeys(t *testing.T) {
	onBench(t, func(b *bench) {
		for _, letter := range []string{"h", "i"} { // as chromedp types
			b.send("Input.dispatchKeyEvent", `"type":"keyDown","key":"`+letter+`"`)
			b.send("Input.dispatchKeyEvent", `"type":"char","text":"`+letter+`"`)
			b.send("Input.dispatchKeyEvent", `"type":"keyUp","key":"`+letter+`"`)
		}
		time.Sleep(2 * keyGap)
		b.send("Input.insertText", `"text":"!"`)
		b.send("Input.dispatchKeyEvent", `"type":"rawKeyDown","key":"Tab","modifiers":8`)
		b.send("Input.dispatchKeyEvent", `"type":"rawKeyDown","key":"Tab","modifiers":8,"autoRepeat":true`)
		b.send("Input.dispatchKeyEvent", `"type":"rawKeyDown","key":"my password","modifiers":2`)
		b.want("type hi", "type !", "key shift+Tab", "key")
	})
}

func TestScriptsDoNotFlood(t *testing.T) {
	onBench(t, func(b *bench) {
		for range 15 {
			b.send("Runtime.callFunctionOn", `"objectId":"1.2.3"`)
			time.Sleep(2 * time.Second)
		}
		b.want("script", "script", "script")
	})
}

func TestFailures(t *testing.T) {
	onBench(t, func(b *bench) {
		b.answers["Page.reload"] = fmt.Sprintf(`"error":{"code":%d,"message":"the tab shows the prompt of a person"}`, devtools.CodeDialog)
		b.send("Page.reload", "")
		b.answers["Page.navigate"] = `"result":{"errorText":"net::ERR_ABORTED","isDownload":true}`
		b.send("Page.navigate", "")
		b.want("reload a dialog is in the way", "open_url")

		b.answers["Input.insertText"] = ""
		b.send("Input.insertText", `"text":"a"`)
		b.End()
		b.want("type a " + errCutShort.Error())
	})
}

func TestAnAnsweredActionIsNotedWithinTheLongestGap(t *testing.T) {
	onBench(t, func(b *bench) {
		if b.mouse("mousePressed", 100); len(b.Answered()) > 0 {
			t.Error("a reader would wait for a button that is held")
		}
		b.mouse("mouseReleased", 100)
		awaited := b.Answered()
		if len(awaited) != 1 {
			t.Fatalf("a reader would wait for %d actions, want the click", len(awaited))
		}
		began := time.Now()
		if <-awaited[0]; len(b.noted) != 1 || time.Since(began) > LongestGap {
			t.Errorf("after %v it has noted %q", time.Since(began), b.noted)
		}
	})
}

func TestAClickKeepsItsTurnWhileItsPlaceIsSought(t *testing.T) {
	onBench(t, func(b *bench) {
		b.answers["Page.getLayoutMetrics"] = ""
		b.click()
		b.send("Page.reload", "")
		began := time.Now()
		for _, noted := range b.Answered() {
			<-noted
		}
		if took := time.Since(began); took > placePatience {
			t.Errorf("the journal was held up for %v", took)
		}
		b.want("left_click", "reload")
	})
}
