package session

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"github.com/screenrelay/screenrelay/app/internal/desktop/packages"
	"github.com/screenrelay/screenrelay/app/internal/desktop/proc"
)

const (
	// Low numbers are left to people's own desktops.
	firstDisplay, lastDisplay = 20, 999
	// Those above are for desktops that are apart, whose lock files no other can see.
	lastApartDisplay = 9999
	// frameRate is how often Xvnc looks for changes. `go run ./bench --only frame-rate` shows what others cost.
	frameRate = 240
)

// startXvnc takes the first display that is free. Xvnc's own lock file settles races, and Xvnc replaces one whose
// process is dead.
func (k *keeper) startXvnc(ctx context.Context, title, geometry string, apart bool) error {
	if apart {
		number, err := reserveDisplay()
		if err != nil {
			return err
		}
		k.record.Display = ":" + strconv.Itoa(number)
		return k.tryXvnc(ctx, title, geometry, "-nolisten", "local")
	}
	for number := firstDisplay; number <= lastDisplay; number++ {
		if displayTaken(number) {
			continue
		}
		k.record.Display, k.record.Crash = ":"+strconv.Itoa(number), ""
		if err := k.tryXvnc(ctx, title, geometry); err == nil || !k.lostDisplay() {
			return err
		}
		if err := os.Truncate(k.dir.file(logFile), 0); err != nil {
			return err
		}
	}
	return fmt.Errorf("all X displays from :%d to :%d are taken", firstDisplay, lastDisplay)
}

func (k *keeper) tryXvnc(ctx context.Context, title, geometry string, more ...string) error {
	if err := os.WriteFile(k.dir.file(cookieFile), newAuthority(k.record.Display), 0o600); err != nil {
		return err
	}
	xvnc := exec.Command(packages.Xvnc.Path(), k.record.Display, "-geometry", geometry, "-depth", "24", "-dpi", "96",
		"-auth", k.dir.file(cookieFile), "-nolisten", "tcp", "-noreset", "-s", "0", "-desktop="+title,
		"-rfbport", "-1", "-rfbunixpath", socketFile, "-rfbunixmode", "0600", "-SecurityTypes", "None",
		"-AlwaysShared", "-UseBlacklist=0", "-SendPrimary=0", "-FrameRate", strconv.Itoa(frameRate))
	xvnc.Args = append(xvnc.Args, more...)
	// The socket is named from inside its directory, whose path may be too long for one.
	xvnc.Dir, xvnc.SysProcAttr = string(k.dir), &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	if err := k.spawnVital("Xvnc", xvnc); err != nil {
		return err
	}
	k.record.Xvnc = proc.Find(xvnc.Process.Pid)
	return k.await(ctx, "Xvnc", func() bool { return exists(k.dir.file(socketFile)) })
}

// reserveDisplay binds a display's abstract socket for as long as this process runs, and never listens on it. X clients try
// that socket first, and the whole network shares it. So no stranger can pose as the display or reach it, and its
// own clients go on to the socket in their /tmp.
func reserveDisplay() (int, error) {
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	for number := lastDisplay + 1; number <= lastApartDisplay; number++ {
		_, socket := displayFiles(number)
		if err = syscall.Bind(fd, &syscall.SockaddrUnix{Name: "@" + socket}); err == nil {
			return number, nil
		}
	}
	return 0, fmt.Errorf("no X display from :%d to :%d can be had: %w", lastDisplay+1, lastApartDisplay, errors.Join(err, syscall.Close(fd)))
}

// lostDisplay reports whether Xvnc ended because its display is another's.
func (k *keeper) lostDisplay() bool {
	said := proc.LastWords(k.dir.file(logFile))
	return strings.Contains(said, "-lock") || strings.Contains(said, "listening sockets")
}

func displayTaken(number int) bool {
	lock, socket := displayFiles(number)
	if proc.Find(lockHolder(lock)).Alive() {
		return true
	}
	conn, err := net.Dial("unix", socket) // a server started with -displayfd has no lock
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// releaseDisplay removes the lock and the socket that a killed Xvnc left.
func releaseDisplay(r Record) {
	number, _ := strconv.Atoi(strings.TrimPrefix(r.Display, ":"))
	if lock, socket := displayFiles(number); r.Xvnc.PID > 0 && lockHolder(lock) == r.Xvnc.PID && !displayTaken(number) {
		os.Remove(socket)
		os.Remove(lock)
	}
}

func displayFiles(number int) (lock, socket string) {
	return fmt.Sprintf("/tmp/.X%d-lock", number), fmt.Sprintf("/tmp/.X11-unix/X%d", number)
}

func lockHolder(lock string) int {
	text, _ := os.ReadFile(lock)
	pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return pid
}

// newAuthority returns an Xauthority file with a fresh cookie, valid under any host name.
func newAuthority(display string) []byte {
	const anyFamily = 0xFFFF
	cookie := make([]byte, 16)
	rand.Read(cookie)
	entry := binary.BigEndian.AppendUint16(nil, anyFamily)
	for _, field := range []string{"", display[1:], "MIT-MAGIC-COOKIE-1", string(cookie)} {
		entry = append(binary.BigEndian.AppendUint16(entry, uint16(len(field))), field...)
	}
	return entry
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
