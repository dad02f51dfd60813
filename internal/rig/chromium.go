package rig

import (
	"fmt"
	"os"
)

// ChromiumFlags returns the flags for a Chromium with a new profile, which
// reaches no other machine and draws the same way every time.
func ChromiumFlags(tb TB) []string {
	tb.Helper()
	flags := []string{
		"--user-data-dir=" + Dir(tb), "--no-first-run", "--no-default-browser-check", "--password-store=basic",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.*, EXCLUDE 10.*",
		// mDNS announces it to the local network, and the address bar's popups take seconds of CPU for each window.
		"--disable-features=WebRtcHideLocalIpsWithMdns,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI",
		"--disable-gpu", "--disable-dev-shm-usage", "--disable-breakpad", "--disable-extensions",
		"--force-color-profile=srgb", "--force-device-scale-factor=1",
		"--test-type", // no bar that warns of these flags
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return flags
}

// ChromiumFlags returns the flags for a Chromium whose window fills the display.
func (d *Display) ChromiumFlags() []string {
	d.tb.Helper()
	// Chromium takes a pixel off a window that is exactly as large as the screen.
	size := d.Bounds().Size()
	return append(ChromiumFlags(d.tb), "--ozone-platform=x11", "--window-position=0,0", fmt.Sprintf("--window-size=%d,%d", size.X+1, size.Y+1))
}

// StartChromium runs a Chromium that fills the display, with further flags and
// a tab for each URL. To script one, see package browser.
func (d *Display) StartChromium(args ...string) *Process {
	d.tb.Helper()
	return d.Start("chromium", append(d.ChromiumFlags(), args...)...)
}
