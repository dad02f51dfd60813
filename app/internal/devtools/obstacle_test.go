package devtools

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestANewcomerLearnsOfADialogAndCanAnswerIt(t *testing.T) {
	for _, with := range []string{"page", "popup"} {
		onBench(t, func(b *bench) {
			b.openTab("page", "shared")
			b.openTab("popup", "shared")
			b.emit(with, "Page.javascriptDialogOpening", `"type":"confirm","message":"Pay?","url":"https://shop/cart?secret"`)
			c := b.connect(Caller{}, "page")
			time.Sleep(time.Hour)
			for _, method := range []string{"Page.enable", "Runtime.evaluate", "Page.navigate"} {
				c.send(method, "")
				c.hear(`confirm dialog \"Pay?\" of \"https://shop/cart\"`)
			}
			c.send("Page.handleJavaScriptDialog", "")
			if got := b.take("Page.handleJavaScriptDialog"); len(got) != 1 || got[0].Session != with {
				t.Fatalf("the browser got %+v, want one in the session that heard the dialog open", got)
			}
			b.emit(with, "Page.javascriptDialogClosed", "")
			synctest.Wait()
			c.send("Runtime.evaluate", "")
			b.answer("Runtime.evaluate", 1)
		})
	}
}

func TestAFramesDialogBlocksANewcomerAlthoughThePageAnswers(t *testing.T) {
	onBench(t, func(b *bench) {
		b.openTab("page", "own")
		b.emit("page", "Page.javascriptDialogOpening", `"type":"alert"`)
		c := b.connect(Caller{}, "page")
		b.showThread("own")
		c.send("Runtime.evaluate", "")
		c.hear("alert dialog")
	})
}

func TestANewcomerIsAnsweredForAHungTabUnlessItsCommandMayStillRun(t *testing.T) {
	onBench(t, func(b *bench) {
		b.openTab("page", "own")
		c, began := b.connect(Caller{}, "page"), time.Now()
		c.send("Runtime.evaluate", "")
		c.send("Runtime.enable", "")
		if c.hear("has not answered"); time.Since(began) != StallPatience {
			t.Errorf("that took %v", time.Since(began))
		}
		c.send("Page.reload", "")
		b.answer("Page.reload", 1)
		c.hear(`"result"`)
		c.send("DOM.focus", "")
		c.hear("has not answered")
		b.showThread("new")
		c.send("DOM.focus", "")
		b.answer("DOM.focus", 1)
	})
}

func TestANewcomerLearnsOfACrash(t *testing.T) {
	onBench(t, func(b *bench) {
		b.openTab("page", "own")
		b.emit("page", "Inspector.targetCrashed", "")
		c := b.connect(Caller{}, "page")
		b.showThread("") // which is how a refused probe reads
		c.send("Runtime.enable", "")
		c.hear("has crashed")
		b.emit("page", "Inspector.targetReloadedAfterCrash", "")
		synctest.Wait()
		c.send("Runtime.enable", "")
		b.answer("Runtime.enable", 1)
	})
}

func TestOnlyATabThatHasNeverAnsweredIsWoken(t *testing.T) {
	for thread, want := range map[string]int{"": 2, "own": 0} {
		onBench(t, func(b *bench) {
			b.openTab("page", thread)
			b.connect(Caller{}, "page")
			b.answer("Emulation.setFocusEmulationEnabled", want)
		})
	}
}

func TestNoNavigationClosesADialogFromBeforeTheHub(t *testing.T) {
	for _, answers := range []bool{true, false} {
		onBench(t, func(b *bench) {
			b.say(`{"method":"Target.targetCreated","params":{"targetInfo":{"targetId":"page","type":"page"}}}`)
			synctest.Wait()
			c := b.connect(Caller{}, "page")
			c.send("Page.navigate", "")
			b.answer("Page.navigate", 0)
			if answers {
				b.showThread("own")
				b.answer("Page.navigate", 1)
			} else {
				c.hear("may show a dialog from before")
				b.answer("Page.navigate", 0)
			}
		})
	}
}
