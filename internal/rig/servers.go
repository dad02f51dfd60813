package rig

import (
	"fmt"
	"image"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// XvncOptions are the settings of an Xvnc. The zero value is usable.
type XvncOptions struct {
	Size     image.Point // 800x600 unless set
	Password string      // security None unless set
	Args     []string    // further flags, such as "-FrameRate=120"
}

// Xvnc is TigerVNC's X server, serving RFB on a Unix socket.
type Xvnc struct {
	*Display
	Socket string

	args []string
}

// StartXvnc runs an Xvnc with a black screen and no window manager.
func StartXvnc(tb TB, opts XvncOptions) *Xvnc {
	tb.Helper()
	if opts.Size == (image.Point{}) {
		opts.Size = image.Pt(800, 600)
	}
	x := &Xvnc{Socket: filepath.Join(Dir(tb), "rfb.sock")}
	x.args = []string{"-geometry", geometry(opts.Size), "-depth", "24", "-AlwaysShared", "-UseBlacklist=0",
		"-rfbport", "-1", "-rfbunixpath", x.Socket}
	x.args = append(append(x.args, securityArgs(tb, opts.Password)...), opts.Args...)
	x.start(tb)
	return x
}

func securityArgs(tb TB, password string) []string {
	tb.Helper()
	if password == "" {
		return []string{"-SecurityTypes", "None"}
	}
	return []string{"-SecurityTypes", "VncAuth", "-PasswordFile", Vncpasswd(tb, password)}
}

// Vncpasswd returns the path of a password file that vncpasswd has written.
func Vncpasswd(tb TB, password string) string {
	tb.Helper()
	obfuscate := exec.Command("tigervncpasswd", "-f")
	obfuscate.Stdin = strings.NewReader(password + "\n")
	file := filepath.Join(Dir(tb), "passwd")
	Check(tb, os.WriteFile(file, []byte(Output(tb, obfuscate)), 0o600))
	return file
}

func (x *Xvnc) start(tb TB) {
	tb.Helper()
	x.Display = startDisplay(tb, "Xtigervnc", x.args...)
}

// Restart kills the server, if it still runs, and starts a new one on the same
// socket. The new one has a new Display, perhaps under another Name.
func (x *Xvnc) Restart() {
	x.tb.Helper()
	x.Kill()
	x.start(x.tb)
}

// Source returns the server's address as screenrelay takes it.
func (x *Xvnc) Source() string { return "unix:" + x.Socket }

// Dial opens an RFB connection that is closed when the test ends.
func (x *Xvnc) Dial() net.Conn {
	x.tb.Helper()
	return Dial(x.tb, "unix", x.Socket)
}

// Resize changes the size of the screen from the X11 side. An Xvfb never outgrows its first size.
func (d *Display) Resize(size image.Point) {
	d.tb.Helper()
	output := regexp.MustCompile(`(?m)^(\S+) connected`).FindStringSubmatch(d.Run("xrandr"))[1]
	mode := fmt.Sprint("rig", d.newID())
	w, h := fmt.Sprint(size.X), fmt.Sprint(size.Y)
	d.Run("xrandr", "--newmode", mode, "60", w, w, w, w, h, h, h, h)
	d.Run("xrandr", "--addmode", output, mode)
	d.Run("xrandr", "--output", output, "--mode", mode)
}

// StartXvfb runs an X server that serves no RFB, with any further flags. Loading OpenGL would be half of its start.
func StartXvfb(tb TB, size image.Point, args ...string) *Display {
	tb.Helper()
	return startDisplay(tb, "Xvfb", append([]string{"-screen", "0", geometry(size) + "x24", "-extension", "GLX"}, args...)...)
}

// X11vnc is x11vnc, serving a display on a TCP port of loopback.
type X11vnc struct {
	*Display
	Server *Process
	Addr   string
}

// StartX11vnc runs an Xvfb and, with any further flags, an x11vnc for it.
func StartX11vnc(tb TB, size image.Point, args ...string) *X11vnc {
	tb.Helper()
	return StartXvfb(tb, size).StartX11vnc(args...)
}

// StartX11vnc runs an x11vnc for the display, with any further flags.
func (d *Display) StartX11vnc(args ...string) *X11vnc {
	d.tb.Helper()
	x := &X11vnc{Display: d, Addr: FreeAddr(d.tb)}
	_, port, _ := net.SplitHostPort(x.Addr)
	// Shared memory segments would outlive an x11vnc that is killed.
	x.Server = x.Start("x11vnc", append([]string{"-rfbport", port, "-localhost", "-noipv6", "-no6", "-forever", "-shared",
		"-nopw", "-norc", "-noshm", "-nocursor"}, args...)...)
	// A trial connection would count as a client that left, and put off until mid-test the pause in which x11vnc times its link.
	Eventually(d.tb, "x11vnc to listen", func() bool { return strings.Contains(x.Server.Output(), "PORT=") })
	return x
}

// Source returns the server's address as screenrelay takes it.
func (x *X11vnc) Source() string { return "tcp:" + x.Addr }

// Websockify is websockify, bridging WebSockets to an RFB server.
type Websockify struct {
	*Process
	URL string
}

// StartWebsockify runs websockify on loopback, in front of a Unix socket.
func StartWebsockify(tb TB, socket string) *Websockify {
	tb.Helper()
	return StartWebsockifyAt(tb, socket, FreeAddr(tb))
}

// StartWebsockifyAt runs websockify at an address of the caller's choice.
func StartWebsockifyAt(tb TB, socket, addr string) *Websockify {
	tb.Helper()
	process := Start(tb, exec.Command("websockify", "--unix-target", socket, addr))
	WaitListening(tb, "tcp", addr)
	return &Websockify{Process: process, URL: "ws://" + addr + "/"}
}

// Dial opens a connection that is closed when the test ends.
func Dial(tb TB, network, addr string) net.Conn {
	tb.Helper()
	conn, err := net.Dial(network, addr)
	Check(tb, err)
	tb.Cleanup(func() { _ = conn.Close() })
	return conn
}

func geometry(size image.Point) string { return fmt.Sprintf("%dx%d", size.X, size.Y) }
