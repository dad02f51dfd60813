package relay_test

import (
	"context"
	"fmt"
	"image"
	"io"
	"net"
	"os"

	"github.com/screenrelay/screenrelay/relay"
	"github.com/screenrelay/screenrelay/rfb"
)

func Example() {
	leaseDir, err := os.MkdirTemp("", "lease")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(leaseDir)

	screen, err := relay.Open(relay.Config{Name: "desk", Dial: dialBlackScreen, LeaseDir: leaseDir})
	if err != nil {
		panic(err)
	}
	defer screen.Close()

	ctx := context.Background()
	picture, err := screen.Capture(ctx)
	if err != nil {
		panic(err)
	}
	fmt.Println(picture.Bounds().Size(), screen.State().Freshness)

	lease, _ := screen.TakeOver(ctx, relay.Takeover{ViewerID: "a secret", Reason: "2FA"})
	fmt.Println("human:", lease.Human, "epoch:", lease.Epoch)
	lease, _ = screen.HandBack(ctx, "a secret", false)
	fmt.Println("human:", lease.Human, "epoch:", lease.Epoch)
	// Output:
	// (640,400) live
	// human: true epoch: 1
	// human: false epoch: 2
}

// dialBlackScreen stands in for Xvnc; see transports.ParseSource for real servers.
func dialBlackScreen(context.Context) (io.ReadWriteCloser, error) {
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		server, err := rfb.Accept(far, rfb.ServerInit{Size: image.Pt(640, 400)})
		for err == nil {
			var m *rfb.ClientMessage
			if m, err = server.Receive(); err == nil && m.Type == rfb.MessageUpdateRequest && !m.Incremental {
				pixels := make([]byte, 4*m.Area.Dx()*m.Area.Dy())
				_, err = far.Write(rfb.AppendRaw(rfb.AppendUpdateHeader(nil, 1), m.Area, pixels))
			}
		}
	}()
	return near, nil
}
