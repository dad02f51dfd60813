package viewer_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// drop drags files from the device onto the page.
func (p *page) drop(paths ...string) {
	p.t.Helper()
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		call(p, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: 150, Y: 300,
			Data: &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}})
	}
}

// pick presses Add files, and chooses them in the device's dialog.
func (p *page) pick(paths ...string) {
	p.t.Helper()
	opened := make(chan *cdppage.EventFileChooserOpened, 1)
	rig.Check(p.t, chromedp.Listen(p.Context, func(event any) {
		if e, ok := event.(*cdppage.EventFileChooserOpened); ok {
			opened <- e
		}
	}))
	call(p, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: true})
	p.click("#files-add")
	rig.Eventually(p.t, "the device's file chooser", func() bool { return len(opened) > 0 })
	call(p, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: (<-opened).BackendNodeID})
}

func fileRow(name string) string {
	return `#files-list li:has([aria-label$=" ` + name + `"])`
}

func TestTheHolderGetsAndAddsFiles(t *testing.T) {
	t.Parallel()
	const invoice, markup = "Rechnung №7 für März, mit einem sehr langen Namen.pdf", "<img src=x onerror=alert(1)>.txt"
	const disguised = "\u202efdp.exe"
	d, device := newDesk(t), rig.Dir(t)
	on := func(name string) string { return filepath.Join(device, name) }
	for name, size := range map[string]int{"passport.jpg": 300_000, markup: 0, disguised: 0, "old.txt": 9, "film.mp4": 3 << 20, "huge.iso": 1<<30 + 1} {
		rig.Check(t, errors.Join(os.WriteFile(on(name), nil, 0o600), os.Truncate(on(name), int64(size))))
	}
	rig.Check(t, os.Mkdir(on("photos"), 0o700))
	for _, name := range []string{invoice, "old.txt"} {
		_, err := d.as("agent").PutFile(t.Context(), name, strings.NewReader("the bot's"))
		rig.Check(t, err)
	}
	p, cable := d.openOverCable("Ada")
	p.drop(on("passport.jpg"))
	p.waitText("#toasts", "Take over")

	p.takeOverWith("", true)
	p.drop(on("passport.jpg"), on("photos"), on("huge.iso"), on("old.txt"))
	p.waitText("#files-problem", "photos is a folder")
	p.waitText("#files-problem", "huge.iso: it is over the limit")
	p.waitText(fileRow("passport.jpg"), "300 kB")
	p.waitText(fileRow("old (1).txt"), "9 B")
	p.pick(on(markup), on(disguised))
	p.waitText(fileRow(disguised)+" span", "\ufffdfdp.exe")
	p.waitText(fileRow(markup), markup)
	p.click(fileRow(markup) + " input")

	window := call(p, target.GetTargetInfo, target.GetTargetInfoParams{})
	_, err := chromedp.CallBrowser(p.Context, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: device, BrowserContextID: window.TargetInfo.BrowserContextID})
	rig.Check(t, err)
	p.click(fileRow(invoice) + " .file-save")
	rig.Eventually(t, "the invoice on the device", func() bool { saved, _ := os.ReadFile(on(invoice)); return string(saved) == "the bot's" })

	p.click(fileRow("old.txt") + " .file-delete")
	p.WaitFor(visible(".file-delete.danger span"))
	look("files", p, nil)
	p.click(fileRow("old.txt") + " .file-delete")
	p.WaitFor("!" + visible(fileRow("old.txt")))

	t.Log("an upload on a slow link, on a phone")
	phone(p)
	cable.up.rate.Store(20_000)
	p.drop(on("film.mp4"))
	p.waitText("#uploads", "film.mp4")
	p.audit("files")
	for _, as := range postures[:5] {
		p.hold(as)
		if look("files-"+as.name, nil, p); p.Is("files.scrollWidth > files.clientWidth") {
			t.Errorf("%s, the dialog is too narrow for what it holds", as.name)
		}
	}
	p.hold(postures[0])
	p.click("#files-close")
	p.click("#handback")
	p.waitText("#toasts", "still on its way")
	d.wantLease("human", 1)
	p.click("#toasts button:last-child")
	p.waitText("#toasts", "Not added: film.mp4")

	left, err := d.as("agent").Files(t.Context())
	rig.Check(t, err)
	var names []string
	for _, file := range left.Files {
		names = append(names, file.Name)
	}
	if !slices.Equal(names, []string{markup, invoice}) {
		t.Errorf("the bot has %q", names)
	}
}
