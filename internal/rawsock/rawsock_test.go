package rawsock

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func connected(t *testing.T) (near, far net.Conn) {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	defer l.Close()
	near, err = Wrap(net.Dial("tcp", l.Addr().String()))
	rig.Check(t, err)
	far, err = Listener{l}.Accept()
	rig.Check(t, err)
	t.Cleanup(func() { near.Close(); far.Close() })
	return near, far
}

func TestAWriteLargerThanTheSocketArrivesWhole(t *testing.T) {
	near, far := connected(t)
	rig.Check(t, near.(*conn).NetConn().(*net.TCPConn).SetWriteBuffer(64<<10))
	sent := make([]byte, 4<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	wrote := make(chan error, 1)
	go func() {
		_, err := near.Write(sent)
		wrote <- errors.Join(err, near.Close())
	}()
	got, err := io.ReadAll(far)
	rig.Check(t, errors.Join(err, <-wrote))
	if !bytes.Equal(got, sent) {
		t.Fatalf("%d bytes arrived of %d, or they differ", len(got), len(sent))
	}
}

func TestErrorsHaveTheFormOfPackageNet(t *testing.T) {
	want := func(err error, op string, cause error) {
		t.Helper()
		if got, ok := errors.AsType[*net.OpError](err); !ok || got.Op != op || !errors.Is(err, cause) {
			t.Errorf("got %v, want %s: %v", err, op, cause)
		}
	}
	near, far := connected(t)
	rig.Check(t, near.SetDeadline(time.Now().Add(10*time.Millisecond)))
	_, err := near.Read(make([]byte, 1))
	want(err, "read", os.ErrDeadlineExceeded)

	rig.Check(t, near.SetDeadline(time.Now().Add(100*time.Millisecond)))
	const tooMuch = 32 << 20
	n, err := near.Write(make([]byte, tooMuch))
	if want(err, "write", os.ErrDeadlineExceeded); n == tooMuch {
		t.Error("a write that was cut short counted all its bytes")
	}

	rig.Check(t, errors.Join(near.SetDeadline(time.Time{}), far.(*conn).NetConn().(*net.TCPConn).SetLinger(0), far.Close()))
	_, err = near.Read(make([]byte, 1))
	want(err, "read", syscall.ECONNRESET)
	_, err = far.Write([]byte{1})
	want(err, "write", net.ErrClosed)
}

func TestTransfersAllocateNothing(t *testing.T) {
	near, far := connected(t)
	message := make([]byte, 1)
	if n := testing.AllocsPerRun(100, func() { _, _ = near.Write(message); _, _ = far.Read(message) }); n > 0 {
		t.Errorf("%v allocations for a write and a read", n)
	}
}
