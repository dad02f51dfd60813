// Package rtcclient stands in for the built-in viewer's end of a WebRTC session, in tests and benchmarks.
package rtcclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/gorilla/websocket"
	"github.com/pion/ice/v4"
	"github.com/pion/webrtc/v4"

	"github.com/screenrelay/screenrelay/internal/rig/reassembly"
	"github.com/screenrelay/screenrelay/internal/rtc"
	"github.com/screenrelay/screenrelay/internal/rtc/shard"
)

// maxBuffered bounds what waits in SCTP, in each direction.
const maxBuffered = 2 << 20

// A Client passes on the relay's messages from the WebSocket and the data channel.
type Client struct {
	socket  *websocket.Conn
	writing sync.Mutex // of socket
	peer    *webrtc.PeerConnection
	channel *webrtc.DataChannel

	messages chan []byte
	life     context.Context
	end      context.CancelCauseFunc
	reader   sync.WaitGroup
}

// Upgrade takes over a WebSocket that is newly open to a screen's view route, and offers a data channel.
// A Report among the messages tells when pictures have moved to it. It reaches only a relay on loopback.
func Upgrade(ctx context.Context, socket *websocket.Conn) (*Client, error) {
	settings := newSettings()
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetRemoteIPFilter(net.IP.IsLoopback)
	return upgrade(ctx, socket, settings)
}

// UpgradeThrough is Upgrade with the caller's UDP socket, which may be in another network. It reaches only the WebSocket's host.
func UpgradeThrough(ctx context.Context, socket *websocket.Conn, udp ice.UDPMux) (*Client, error) {
	settings := newSettings()
	settings.SetICEUDPMux(udp)
	settings.SetRemoteIPFilter(socket.RemoteAddr().(*net.TCPAddr).IP.Equal)
	return upgrade(ctx, socket, settings)
}

func upgrade(ctx context.Context, socket *websocket.Conn, settings webrtc.SettingEngine) (*Client, error) {
	peer, err := rtc.NewAPI(settings).NewPeerConnection(webrtc.Configuration{})
	if err != nil {
		socket.Close()
		return nil, err
	}
	c := &Client{socket: socket, peer: peer, messages: make(chan []byte, 64)}
	c.life, c.end = context.WithCancelCause(ctx)
	if err := c.offer(); err != nil {
		c.Close()
		return nil, err
	}
	c.reader.Go(func() { c.end(c.read()) })
	return c, nil
}

// newSettings tunes pion as the relay does, so that the client is not what a benchmark measures.
func newSettings() webrtc.SettingEngine {
	settings := rtc.NewSettings()
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4})
	settings.SetSCTPMaxReceiveBufferSize(maxBuffered)
	return settings
}

func (c *Client) offer() (err error) {
	c.channel, err = c.peer.CreateDataChannel("", &webrtc.DataChannelInit{
		Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false), MaxRetransmits: new(uint16(1)),
	})
	if err != nil {
		return err
	}
	receiver := reassembly.NewReceiver(c.writePacket)
	c.channel.OnMessage(func(packet webrtc.DataChannelMessage) {
		message, err := receiver.Receive(packet.Data)
		if c.deliver(message); err != nil {
			c.end(err)
		}
	})
	offer, err := c.peer.CreateOffer(nil)
	if err != nil {
		return err
	}
	gathered := webrtc.GatheringCompletePromise(c.peer)
	if err := c.peer.SetLocalDescription(offer); err != nil {
		return err
	}
	select {
	case <-gathered:
		return c.write(append([]byte{rtc.TypeOffer}, c.peer.LocalDescription().SDP...))
	case <-c.life.Done():
		return context.Cause(c.life)
	}
}

func (c *Client) read() error {
	for {
		_, message, err := c.socket.ReadMessage()
		if err != nil {
			return err
		}
		if len(message) == 0 || message[0] != rtc.TypeAnswer {
			c.deliver(message)
		} else if err := c.accept(message[1:]); err != nil {
			return fmt.Errorf("no data channel: %w", err)
		}
	}
}

func (c *Client) accept(body []byte) error {
	var answer rtc.Answer
	if err := json.Unmarshal(body, &answer); err != nil {
		return err
	}
	if answer.Problem != "" {
		return errors.New(answer.Problem)
	}
	return c.peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: answer.SDP})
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
		c.writePacket(message)
	}
	return c.write(message)
}

// writePacket drops a packet that the channel cannot take, as a network would.
func (c *Client) writePacket(packet []byte) {
	if c.channel.BufferedAmount() < maxBuffered {
		_ = c.channel.Send(packet)
	}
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
	_ = c.peer.GracefulClose() // it fails only to say goodbye
	return err
}
