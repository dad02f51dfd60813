package viewer_test

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/jpeg"
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/scripted"
	"github.com/screenrelay/screenrelay/internal/rig/workload"
	"github.com/screenrelay/screenrelay/internal/rtc/shard"
)

// recordMessages keeps all that the page receives. pictures() lists the operations of each picture so far.
const recordMessages = `
	window.recorded = [];
	window.pictures = () => recorded.filter(([type]) => type === 1).map((message) => parsePicture(message).operations);
	window.WebSocket = class extends WebSocket {
		constructor(...call) {
			super(...call);
			this.addEventListener("message", ({data}) => recorded.push(new Uint8Array(data)));
		}
	}`

// recordEveryOperation returns what a relay sends over a slow link, while the screen does something for each operation.
func recordEveryOperation(t *testing.T) [][]byte {
	x := startScreen(t, image.Pt(400, 330))
	x.Fill(x.Bounds(), 0x336699)
	d := &desk{t, x, rig.StartRelay(t, "--screen", "desk="+x.Source())}
	random := rand.New(rand.NewPCG(1, 1))
	photoSize, textSize, textAt := image.Pt(256, 192), image.Pt(400, 120), image.Pt(0, 210)
	photo, text := rig.Photo(photoSize, 0), imageOf(scripted.Text(random, textSize), textSize)
	x.Paint(image.Point{}, photo)
	x.Paint(textAt, text)

	cable := d.cable()
	cable.down.rate.Store(200e3)
	layout, err := os.ReadFile("testdata/fuzz/layout.js")
	rig.Check(t, err)
	p := openPage(t, strings.Replace(d.link(cable.url, "watch", "Wes"), plainHost, "127.0.0.1", 1),
		withoutWebRTC, running(recordMessages), running(strings.ReplaceAll(string(layout), "export ", "")))
	waitFor := func(names ...string) {
		t.Helper()
		for _, name := range names {
			p.WaitFor(fmt.Sprintf(`pictures().flat().some(({name}) => name === %q)`, name))
		}
	}
	waitFor("keep")
	x.Run("xdotool", "mousemove", "390", "200")
	x.Paint(image.Point{}, rig.Photo(photoSize, 1))
	waitFor("shelve")
	x.Paint(image.Pt(70, 3), photo)
	waitFor("unshelve")
	x.Copy(textAt, image.Rectangle{Max: textSize}.Add(textAt.Add(image.Pt(0, 16))).Intersect(x.Bounds()))
	waitFor("copy")
	x.Paint(textAt, text)
	waitFor("recall")
	for i, colours := range []int{1, 2, 9, 1 << 24} {
		pix := make([]uint32, 21*21)
		for j := range pix {
			pix[j] = uint32(random.IntN(colours))
		}
		before := browser.Eval[int](p.Tab, "pictures().length")
		x.Paint(image.Pt(360, 32*i), imageOf(pix, image.Pt(21, 21)))
		p.WaitFor(fmt.Sprintf("pictures().slice(%d).flat().some(({paints}) => paints[0]?.x === 360)", before))
	}
	_, stop := d.playFilm()
	p.WaitFor(`pictures().flat().filter(({name}) => name === "video").length > 1`)
	waitFor("webp")
	stop()
	p.WaitFor("recorded.some(([type]) => type === 0x13)") // the pointer
	defer p.Navigate("about:blank")
	return withJPEG(browser.Eval[[][]byte](p.Tab, "recorded.map((message) => message.toBase64())"))
}

// withJPEG adds a picture such as only a link that is reliably fast would get.
func withJPEG(messages [][]byte) [][]byte {
	var last uint32
	for _, message := range messages {
		if message[0] == 1 {
			last = binary.BigEndian.Uint32(message[1:])
		}
	}
	size := image.Pt(40, 24)
	file := jpeg.Photo(workload.Pixels(rig.Photo(size, 2)), size, 79)
	message := append(binary.BigEndian.AppendUint32([]byte{1}, last+1), 0, byte(picture.JPEG), 0, 5, 0, 5, 0, byte(size.X), 0, byte(size.Y))
	return append(messages, append(binary.BigEndian.AppendUint32(message, uint32(len(file))), file...))
}

func imageOf(pix []uint32, size image.Point) *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: size})
	for i, p := range pix {
		img.SetRGBA(i%size.X, i/size.X, color.RGBA{byte(p >> 16), byte(p >> 8), byte(p), 255})
	}
	return img
}

// A shardedMessage is a message, and the packets in which a data channel carries it.
type shardedMessage struct {
	Message []byte   `json:"message"`
	Packets [][]byte `json:"packets"`
}

// shardSome has the relay's sender cut up the first few messages that take several packets. A loose packet leads each.
func shardSome(t *testing.T, messages [][]byte) (sharded []shardedMessage) {
	for _, message := range messages {
		if len(message) < shard.MaxPacket || len(message) > 16*shard.MaxPacket || len(sharded) == 3 {
			continue
		}
		var mu sync.Mutex
		var packets [][]byte
		sender := shard.NewSender(func(packet []byte) {
			mu.Lock()
			defer mu.Unlock()
			packets = append(packets, slices.Clone(packet))
		}, func() {})
		sender.SendLoose(nil)
		_, err := sender.Acknowledge(binary.BigEndian.AppendUint64([]byte{shard.TypeAck, 0, 0, 0, 1}, 1))
		rig.Check(t, err)
		sender.Expect(1e9, time.Second) // so far that it adds parity, and so fast that all leaves at once
		sender.Send(nil, message, false)
		sender.Close()
		sharded = append(sharded, shardedMessage{message, packets})
	}
	return sharded
}
