package rtc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/gorilla/websocket"
	"github.com/pion/webrtc/v4"

	"github.com/screenrelay/screenrelay/internal/rtc/shard"
)

// A Client is a built-in viewer's end of a session, without the viewer: it passes on the relay's messages
// from both paths. It is for benchmarks and tests, and reaches only a relay on loopback.
type Client struct {
	socket  *websocket.Conn
	writing sync.Mutex // of socket
	peer    *Peer

	messages chan []byte
	life     context.Context
	end      context.CancelCauseFunc
	reader   sync.WaitGroup
}

// Upgrade takes over a WebSocket that is newly open to a screen's view route, and offers a data channel.
// A Report among the messages tells when pictures have moved to it.
func Upgrade(ctx context.Context, socket *websocket.Conn) (*Client, error) {
	settings := newSettings()
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetRemoteIPFilter(net.IP.IsLoopback)
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4})
	settings.SetSCTPMaxReceiveBufferSize(maxBuffered)
	peer, err := newPeer(newAPI(settings), nil)
	if err != nil {
		socket.Close()
		return nil, err
	}
	c := &Client{socket: socket, peer: peer, messages: make(chan []byte, 64)}
	c.life, c.end = context.WithCancelCause(ctx)
	receiver := shard.NewReceiver(func(ack []byte) { peer.Write(ack) })
	peer.Receive(func(packet []byte) error {
		message, err := receiver.Receive(packet)
		c.deliver(message)
		return err
	})
	if err := c.offer(); err != nil {
		c.Close()
		return nil, err
	}
	c.reader.Go(func() { c.end(c.read()) })
	return c, nil
}

func (c *Client) offer() error {
	offer, err := c.peer.conn.CreateOffer(nil)
	if err != nil {
		return err
	}
	described, err := c.peer.describe(c.life, offer)
	if err != nil {
		return err
	}
	return c.write(append([]byte{TypeOffer}, described...))
}

func (c *Client) read() error {
	for {
		_, message, err := c.socket.ReadMessage()
		if err != nil {
			return err
		}
		if len(message) == 0 || message[0] != TypeAnswer {
			c.deliver(message)
		} else if err := c.accept(message[1:]); err != nil {
			return fmt.Errorf("no data channel: %w", err)
		}
	}
}

func (c *Client) accept(body []byte) error {
	var answer Answer
	if err := json.Unmarshal(body, &answer); err != nil {
		return err
	}
	if answer.Problem != "" {
		return errors.New(answer.Problem)
	}
	return c.peer.conn.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: answer.SDP})
}

func (c *Client) deliver(message []byte) {
	if len(message) > 0 {
		select {
		case c.messages <- message:
		case <-c.life.Done():
		}
	}
}

// Receive returns the relay's next message. They may come out of order, and twice.
func (c *Client) Receive() ([]byte, error) {
	select {
	case message := <-c.messages:
		return message, nil
	case <-c.life.Done():
		return nil, context.Cause(c.life)
	}
}

// Send sends a message on both paths, as the page does.
func (c *Client) Send(message []byte) error {
	if len(message) <= shard.MaxPacket {
		c.peer.Write(message)
	}
	return c.write(message)
}

func (c *Client) write(message []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.socket.WriteMessage(websocket.BinaryMessage, message)
}

// Close closes both paths.
func (c *Client) Close() error {
	c.end(net.ErrClosed)
	err := c.socket.Close()
	c.reader.Wait()
	c.peer.Close()
	return err
}
