// Package browser scripts a real Chromium, Firefox or WebKit for tests and benchmarks. It stands
// apart from package rig because chromedp is slow to compile.
package browser

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"os/exec"
	"strings"
	"syscall"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// Tab is a page in a Chromium that ends with the test.
type Tab struct {
	// Context addresses the tab in chromedp's own functions.
	Context context.Context

	tb rig.TB
}

// Headless starts a Chromium without a display, with any further flags, and returns its first tab.
func Headless(tb rig.TB, flags ...string) *Tab {
	tb.Helper()
	return launch(tb, append(headlessFlags(tb), flags...))
}

// Shell is Headless for half the CPU time: Chromium's engine without the browser around it. It shows no notifications.
func Shell(tb rig.TB, flags ...string) *Tab {
	tb.Helper()
	return launch(tb, append(headlessFlags(tb), flags...), chromedp.ExecPath("chromium-headless-shell"))
}

// HeadlessIn is Headless inside a network.
func HeadlessIn(tb rig.TB, network *rig.Network, flags ...string) *Tab {
	tb.Helper()
	return launch(tb, append(headlessFlags(tb), flags...), inside(network))
}

func inside(network *rig.Network) chromedp.ExecAllocatorOption {
	return chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
		cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		network.Wrap(cmd)
	})
}

func headlessFlags(tb rig.TB) []string {
	return append(rig.ChromiumFlags(tb), "--headless", "--window-size=1440,900",
		"--disable-background-timer-throttling", "--disable-renderer-backgrounding")
}

// Headed starts a Chromium that fills the display, and returns its first tab.
func Headed(tb rig.TB, display *rig.Display, flags ...string) *Tab {
	tb.Helper()
	return launch(tb, append(display.ChromiumFlags(), flags...), chromedp.NoInheritEnv, chromedp.Env(display.Environ()...))
}

// HeadedIn is Headed inside a network, where a mistyped address reaches nothing.
func HeadedIn(tb rig.TB, network *rig.Network, display *rig.Display, flags ...string) *Tab {
	tb.Helper()
	return launch(tb, append(display.ChromiumFlags(), flags...), chromedp.NoInheritEnv, chromedp.Env(display.Environ()...), inside(network))
}

func launch(tb rig.TB, flags []string, options ...chromedp.ExecAllocatorOption) *Tab {
	tb.Helper()
	rig.NeedsPrograms(tb)
	options = append([]chromedp.ExecAllocatorOption{chromedp.ExecPath("chromium")}, options...)
	for _, flag := range flags {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		switch {
		case name == "user-data-dir": // chromedp clears up after Chromium only in a directory of its own
		case hasValue:
			options = append(options, chromedp.Flag(name, value))
		default:
			options = append(options, chromedp.Flag(name, true))
		}
	}
	allocator, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	tb.Cleanup(cancel)
	return open(allocator, tb)
}

func open(parent context.Context, tb rig.TB, options ...chromedp.ContextOption) *Tab {
	tb.Helper()
	ctx, cancel := chromedp.NewContext(parent, options...)
	tb.Cleanup(cancel)
	rig.Check(tb, chromedp.Do(ctx, chromedp.Func(stopReports))) // the first call ties the tab's life to its context
	return &Tab{Context: ctx, tb: tb}
}

// stopReports undoes chromedp's subscriptions to every WebSocket message and every change of the page, which nothing here reads.
func stopReports(ctx context.Context, target *chromedp.Target) error {
	for _, domain := range []string{"Network", "CSS", "DOM"} {
		_ = target.Call(ctx, domain+".disable", cdp.Empty{}, nil) // a worker has only the first
	}
	return nil
}

// NewWindow opens another window in the same Chromium, which lasts until tb ends. Both stay visible.
func (t *Tab) NewWindow(tb rig.TB) *Tab {
	tb.Helper()
	return open(t.Context, tb, chromedp.WithNewWindow(true))
}

// ServiceWorker returns the running service worker whose script has the address, to evaluate expressions in.
func (t *Tab) ServiceWorker(script string) *Tab {
	t.tb.Helper()
	targets, err := chromedp.Targets(t.Context)
	rig.Check(t.tb, err)
	for _, target := range targets {
		if target.Type == "service_worker" && target.URL == script {
			return open(t.Context, t.tb, chromedp.WithTargetID(target.TargetID))
		}
	}
	t.tb.Fatalf("no service worker runs %s", script)
	return nil
}

// Run performs an action and returns its result.
func Run[T any](t *Tab, action chromedp.Action[T]) T {
	t.tb.Helper()
	ctx, cancel := context.WithTimeout(t.Context, rig.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	rig.Check(t.tb, err)
	return result
}

// Eval returns the value of a JavaScript expression, waiting for it if it is a promise.
func Eval[T any](t *Tab, expression string) T {
	t.tb.Helper()
	return Run(t, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Do performs the steps in order.
func (t *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	t.tb.Helper()
	Run(t, chromedp.Steps(steps...))
}

// Navigate loads a page.
func (t *Tab) Navigate(url string) {
	t.tb.Helper()
	t.Do(chromedp.Navigate(url))
}

// Focus makes the page behave as if its window had the keyboard.
func (t *Tab) Focus() {
	t.tb.Helper()
	t.Do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
		return err
	}))
}

// BecomePhone gives the page a touch screen of 390x844, with three pixels to each.
func (t *Tab) BecomePhone() {
	t.tb.Helper()
	t.Do(chromedp.EmulateViewport(390, 844, chromedp.EmulateScale(3), chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// Is reports whether a JavaScript expression is truthy.
func (t *Tab) Is(expression string) bool {
	t.tb.Helper()
	return Run(t, isTruthy(expression))
}

// isTruthy judges a promise by its value, since the promise itself is always truthy.
func isTruthy(expression string) chromedp.Action[bool] {
	return chromedp.Evaluate[bool]("Promise.resolve(("+expression+")).then(Boolean)", chromedp.EvalAwaitPromise)
}

// WaitFor polls until a JavaScript expression is truthy.
func (t *Tab) WaitFor(expression string) {
	t.tb.Helper()
	ctx, cancel := context.WithTimeout(t.Context, 2*rig.Patience)
	defer cancel()
	rig.Retry(t.tb, expression, func() error {
		// Evaluating fails while the page navigates, which is no reason to stop waiting.
		truthy, err := chromedp.Run(ctx, isTruthy(expression))
		if err == nil && !truthy {
			return errors.New("it is false")
		}
		return err
	})
}

// Screenshot returns the page as a person sees it.
func (t *Tab) Screenshot() *image.RGBA {
	t.tb.Helper()
	return rig.DecodePNG(t.tb, Run(t, chromedp.CaptureScreenshot()))
}

// Canvas returns the pixels of the canvas that a CSS selector finds, or nil while it is missing or empty.
func (t *Tab) Canvas(selector string) *image.RGBA {
	t.tb.Helper()
	return decodeCanvas(t.tb, Eval[string](t, canvasAsText(selector)))
}

func canvasAsText(selector string) string {
	return fmt.Sprintf(`document.querySelector(%q)?.toDataURL().split(",")[1] ?? ""`, selector)
}

func decodeCanvas(tb rig.TB, encoded string) *image.RGBA {
	tb.Helper()
	if encoded == "" {
		return nil
	}
	file, err := base64.StdEncoding.DecodeString(encoded)
	rig.Check(tb, err)
	return rig.DecodePNG(tb, file)
}
