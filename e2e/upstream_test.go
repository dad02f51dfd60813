package e2e

import (
	"image"
	"net"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestEveryKindOfSourceInOneRelay(t *testing.T) {
	t.Parallel()
	addr := rig.FreeAddr(t)
	_, port, _ := net.SplitHostPort(addr)
	x := rig.StartXvnc(t, rig.XvncOptions{Args: []string{"-rfbport", port, "-localhost"}})
	other := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(500, 400)})
	relay := rig.StartRelay(t,
		"--screen", "unix="+x.Source(),
		"--screen", "tcp=tcp:"+addr,
		"--screen", "ws="+rig.StartWebsockify(t, x.Socket).URL,
		"--screen", "exec=exec:socat STDIO UNIX-CONNECT:"+other.Socket,
	)
	token := relay.Token("watch")
	watch := func(screen string) viewer { return connect(t, relay.RFBURL(screen, token)) }
	followsChanges(t, x.Display, watch("unix"), watch("tcp"), watch("ws"))
	followsChanges(t, other.Display, watch("exec"))
}

func TestUpstreamWithTheServersOwnPasswordFile(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{Password: "hunter2"})
	_, url := serve(t, x.Source(), "--password-file", rig.Vncpasswd(t, "hunter2"))
	followsChanges(t, x.Display, connect(t, url))
}

func TestX11vncAsUpstream(t *testing.T) {
	t.Parallel()
	x := rig.StartX11vnc(t, image.Pt(640, 480))
	_, url := serve(t, x.Source())
	followsChanges(t, x.Display, connect(t, url))
}

func TestRelayBehindARelay(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{})
	near, nearURL := serve(t, x.Source())
	_, farURL := serve(t, nearURL)
	v := connect(t, farURL)
	followsChanges(t, x.Display, v)

	x.Resize(image.Pt(900, 700))
	x.Fill(image.Rect(700, 500, 900, 700), 0xff8000)
	waitExact(t, x.Display, v)

	near.Restart()
	x.Fill(x.Bounds(), 0x304050)
	followsChanges(t, x.Display, v)
}
