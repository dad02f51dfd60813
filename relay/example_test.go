package relay_test

import (
	"context"
	"fmt"
	"image"
	"os"

	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/relay"
)

func Example() {
	desktop := scripted.New(image.Pt(640, 400)) // stands in for Xvnc; see transports.ParseSource
	defer desktop.Close()
	leaseDir, err := os.MkdirTemp("", "lease")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(leaseDir)

	screen, err := relay.Open(relay.Config{Name: "desk", Dial: desktop.Dial, LeaseDir: leaseDir})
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
