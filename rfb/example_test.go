package rfb_test

import (
	"fmt"
	"image"
	"log"
	"net"

	"github.com/screenrelay/screenrelay/rfb"
)

// A client takes a screenshot of a server whose screen is orange.
func Example() {
	conn, far := net.Pipe()
	defer conn.Close()
	go serveOrange(far)

	client, err := rfb.NewClient(conn, rfb.ClientConfig{Encodings: []rfb.Encoding{rfb.EncodingTight}})
	if err != nil {
		log.Fatal(err)
	}
	picture := rfb.NewPicture(client.Size())
	if err := client.RequestUpdate(picture.Bounds(), false); err != nil {
		log.Fatal(err)
	}
	for {
		event, err := client.Receive(picture)
		if err != nil {
			log.Fatal(err)
		}
		if update, ok := event.(rfb.Update); ok && update.Painted {
			break
		}
	}
	fmt.Println(client.Name(), client.Size(), picture.Image().At(10, 10))
	// Output: orange (640,480) {255 128 0 255}
}

func serveOrange(conn net.Conn) {
	defer conn.Close()
	screen, format := image.Rect(0, 0, 640, 480), rfb.NativeFormat()
	server, err := rfb.Accept(conn, rfb.ServerInit{Size: screen.Size(), Name: "orange"})
	for err == nil {
		var m *rfb.ClientMessage
		if m, err = server.Receive(); err != nil {
			return
		}
		switch m.Type {
		case rfb.MessageSetPixelFormat:
			format = m.Format
		case rfb.MessageUpdateRequest:
			_, err = conn.Write(rfb.AppendTightFill(rfb.AppendUpdateHeader(nil, 1), screen, format, 0xFF8000))
		}
	}
}
