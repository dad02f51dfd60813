package rig_test

import (
	"image"
	"image/draw"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func wantBanner(t *testing.T, conn net.Conn) {
	t.Helper()
	banner := make([]byte, 12)
	if _, err := io.ReadFull(conn, banner); err != nil || !strings.HasPrefix(string(banner), "RFB ") {
		t.Fatalf("banner %q, %v", banner, err)
	}
}

func TestScreenshotHoldsWhatWasPainted(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{})
	size := image.Pt(701, 403)
	x.Resize(size)
	x.HideCursor()
	want := rig.Photo(size, 1)
	x.Paint(image.Point{}, want)
	rig.SamePicture(t, want, x.Screenshot())

	x.Copy(image.Pt(5, 5), image.Rect(100, 100, 150, 150))
	if rig.Compare(want, x.Screenshot()) == nil {
		t.Fatal("a copy went unnoticed")
	}
	draw.Draw(want, image.Rect(5, 5, 55, 55), want, image.Pt(100, 100), draw.Src)
	rig.SamePicture(t, want, x.Screenshot())
}

func TestXvncRestartsOnItsSocket(t *testing.T) {
	x := rig.StartXvnc(t, rig.XvncOptions{Password: "secret"})
	wantBanner(t, x.Dial())
	x.Pause()
	x.Restart()
	wantBanner(t, x.Dial())
	x.Start("xterm", "-T", "hello")
	x.WaitWindow("hello")
}

func TestX11vncServes(t *testing.T) {
	wantBanner(t, rig.Dial(t, "tcp", rig.StartX11vnc(t, image.Pt(320, 200)).Addr))
}

func TestUsageCountsDescendants(t *testing.T) {
	p := rig.Start(t, exec.Command("sh", "-c", "cat /dev/zero >/dev/null & wait"))
	rig.Eventually(t, "the child's CPU time", func() bool { return p.CPU(t) >= 50*time.Millisecond })
	if p.Memory(t) == 0 {
		t.Error("no memory counted")
	}
}
