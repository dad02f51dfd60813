package devtools

import (
	"testing"
	"testing/synctest"
	"time"
)

// openTab gives the hub its own session on a tab, which has the tab's name.
func (b *bench) openTab(name, thread string) {
	b.say(`{"method":"Target.targetCreated","params":{"targetInfo":{"targetId":%q,"type":"page"}}}`, name)
	b.showThread(thread)
}

func (b *bench) showThread(thread string) {
	for _, c := range b.take(probeMethod) {
		b.say(`{"id":%d,"result":{"id":%q}}`, c.ID, thread)
	}
	synctest.Wait()
}

func (b *bench) emit(session, method, params string) {
	synctest.Wait()
	b.say(`{"method":%q,"sessionId":%q,"params":{%s}}`, method, session, params)
}

// answerAll answers the commands of a method, and those that then follow.
func (b *bench) answerAll(method string) {
	for taken := b.take(method); len(taken) > 0; taken = b.take(method) {
		for _, c := range taken {
			b.say(`{"id":%d,"result":{}}`, c.ID)
		}
	}
}

func (b *bench) takeOver() (want func(settled bool)) {
	synctest.Wait()
	return b.settle(takeover)
}

func TestSettlingAwaitsAProbeAfterANavigationsAnswer(t *testing.T) {
	for _, method := range []string{"Page.navigate", "Page.reload", "Page.navigateToHistoryEntry"} {
		onBench(t, func(b *bench) {
			b.connect(Caller{}, "page").send(method, "")
			settled := b.takeOver()
			b.answerAll(probeMethod)
			b.answer(method, 1)
			settled(false)
			b.answer(probeMethod, 1)
			settled(true)
		})
	}
}

func TestSettlingLearnsOfACrashFromBeforeTheSession(t *testing.T) {
	onBench(t, func(b *bench) {
		c := b.connect(Caller{}, "page")
		c.send("Runtime.evaluate", "")
		c.send("Page.navigate", "")
		settled := b.takeOver()
		b.answer("Inspector.enable", 1)
		b.emit(c.session, "Inspector.targetCrashed", "")
		settled(false) // a navigation revives the page
		b.answer("Page.navigate", 1)
		settled(true)
	})
}

func TestADialogSettlesItsPagesWhileItIsOpen(t *testing.T) {
	for _, with := range []string{"page", "popup"} {
		onBench(t, func(b *bench) {
			b.openTab("page", "shared")
			b.openTab("popup", "shared")
			b.openTab("other", "own")
			b.connect(Caller{}, "page").send("Input.dispatchMouseEvent", "")
			b.connect(Caller{}, "other").send("Input.insertText", "")
			b.emit(with, "Page.javascriptDialogOpening", `"type":"prompt"`)
			settled := b.takeOver()
			settled(false)
			b.emit(with, "Page.javascriptDialogClosed", "")
			b.answer("Input.insertText", 1)
			settled(false)
			b.emit(with, "Page.javascriptDialogOpening", `"type":"prompt"`)
			settled(true)
		})
	}
}

func TestCommandsBehindADialogStayOutOfTheBrowser(t *testing.T) {
	onBench(t, func(b *bench) {
		b.openTab("page", "")
		c := b.connect(Caller{}, "page")
		b.showThread("")
		behindDialog := func(method string) {
			t.Helper()
			b.emit("page", "Page.javascriptDialogOpening", `"type":"prompt"`)
			synctest.Wait()
			c.send(method, "")
			b.answer(method, 0)
		}
		behindDialog("Input.insertText")
		b.emit("page", "Page.javascriptDialogClosed", "")
		b.answer("Input.insertText", 1)

		behindDialog("Runtime.evaluate")
		c.send("Page.navigate", "") // which closes the dialog
		b.answer("Runtime.evaluate", 1)
		b.answer("Page.navigate", 1)

		behindDialog("DOM.focus")
		c.send("Page.navigate", `"url":"JavaScript:0"`) // which does not
		b.takeOver()(true)
		b.emit("page", "Page.javascriptDialogClosed", "")
		b.answer("DOM.focus", 0)
	})
}

func TestANavigationWaitsForNoDialogButItsOwn(t *testing.T) {
	onBench(t, func(b *bench) {
		b.openTab("page", "")
		c := b.connect(Caller{}, "page")
		b.showThread("")
		b.emit("page", "Page.javascriptDialogOpening", `"type":"prompt"`)
		c.send("Page.navigate", "")
		settled := b.takeOver()
		settled(false)
		b.emit("page", "Page.javascriptDialogOpening", `"type":"beforeunload"`)
		settled(true)
	})
}

func TestAPrintPreviewSettlesInputUnlessThePageIsBusy(t *testing.T) {
	onBench(t, func(b *bench) {
		b.connect(Caller{}, "page").send("Input.dispatchMouseEvent", "")
		b.emit("", "Target.targetInfoChanged", `"targetInfo":{"targetId":"preview","url":"chrome://print/"}`)
		settled := b.takeOver()
		settled(false)
		b.answerAll(probeMethod)
		settled(true)
		b.emit("", "Target.targetDestroyed", `"targetId":"preview"`)
		settled = b.takeOver()
		settled(false)
		b.answer("Input.dispatchMouseEvent", 1)
		settled(true)
	})
}

func TestOnlyTheBotsNavigationIsStopped(t *testing.T) {
	begin := func(b *bench) { b.emit("page", "Page.frameStartedNavigating", `"frameId":"page"`) }
	nothing := func(*bench) {}
	for name, test := range map[string]struct {
		before, after func(*bench)
		stops         int
	}{
		"the bot's":                       {begin, nothing, 1},
		"one that has ended":              {begin, func(b *bench) { b.emit("page", "Page.frameNavigated", `"frame":{"id":"page"}`) }, 0},
		"one that was given up":           {begin, func(b *bench) { b.emit("page", "Page.frameStoppedLoading", `"frameId":"page"`) }, 0},
		"a frame's":                       {func(b *bench) { b.emit("page", "Page.frameStartedNavigating", `"frameId":"ad"`) }, nothing, 0},
		"the person's in its place":       {begin, begin, 0},
		"the person's from the last turn": {func(b *bench) { b.takeOver()(true); begin(b) }, nothing, 0},
	} {
		t.Run(name, func(t *testing.T) {
			onBench(t, func(b *bench) {
				b.openTab("page", "")
				b.connect(Caller{}, "page")
				test.before(b)
				synctest.Wait()
				b.connect(Caller{}, "page").send("Runtime.evaluate", "")
				settled := b.takeOver()
				test.after(b)
				time.Sleep(navigationPatience - time.Millisecond)
				b.answer("Page.stopLoading", 0)
				time.Sleep(time.Hour)
				b.answer("Page.stopLoading", test.stops)
				b.answerAll(probeMethod)
				settled(true)
			})
		})
	}
}

// The second script may begin a navigation, behind which Chromium would keep a later probe.
func TestATakeoverProbesAtOnce(t *testing.T) {
	onBench(t, func(b *bench) {
		c := b.connect(Caller{}, "page")
		c.send("Runtime.evaluate", "")
		c.send("Runtime.evaluate", "")
		settled := b.takeOver()
		b.answer(probeMethod, 2)
		settled(true)
	})
}

func TestAPopupLoadsOnBehindAClientsSettingUp(t *testing.T) {
	onBench(t, func(b *bench) {
		b.openTab("popup", "")
		b.connect(Caller{}, "popup").send("Page.addScriptToEvaluateOnNewDocument", "")
		b.emit("popup", "Page.frameStartedNavigating", `"frameId":"popup"`)
		settled := b.takeOver()
		time.Sleep(time.Hour)
		b.answer("Page.stopLoading", 0)
		b.answerAll(probeMethod)
		settled(true)
	})
}
