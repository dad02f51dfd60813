package load

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"github.com/pion/ice/v4"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/rtcclient"
	"github.com/screenrelay/screenrelay/internal/rtc"
)

// The built-in viewer's messages that a peer needs, from docs/protocol.md.
const (
	typePicture   = 0x01
	typePainted   = 0x02
	typeHeartbeat = 0x10
	typePulse     = 0x20
	typeEvents    = 0x21
	pulseEvery    = 400 * time.Millisecond
	decodesVideo  = `[{"n":1,"do":"display","video":true,"shrink":1}]`
)

// PeerOptions say what kind of built-in viewer a peer is.
type PeerOptions struct {
	Network *rig.Network // nil for the machine's loopback
	WebRTC  bool
	Video   bool // it says that it can decode video
}

// A Peer is a built-in viewer, which acknowledges pictures without decoding them.
type Peer struct {
	line     Line
	udp      ice.UDPMux // nil unless the peer has a socket in another network
	onWebRTC atomic.Bool
	pictures atomic.Int64
}

// ConnectPeer joins the screen at a URL such as http://127.0.0.1:6080/api/v1/screens/desk, until ctx ends.
func ConnectPeer(ctx context.Context, screen, token, viewer string, options PeerOptions) (*Peer, error) {
	dial := new(net.Dialer).DialContext
	if options.Network != nil {
		dial = options.Network.Dial
	}
	web := &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	ticket, err := fetchTicket(ctx, web, screen+"/ticket?viewer="+viewer, token)
	if err != nil {
		return nil, err
	}
	address := "ws" + strings.TrimPrefix(screen, "http") + "/view?cache=load&ticket=" + ticket
	socket, _, err := (&websocket.Dialer{NetDialContext: dial}).DialContext(ctx, address, nil) //nolint:bodyclose // the socket owns it
	if err != nil {
		return nil, err
	}
	p := &Peer{line: SocketLine{socket}}
	if options.WebRTC {
		err = p.upgrade(ctx, socket, options.Network)
	}
	if err == nil && options.Video {
		err = p.line.Send(append([]byte{typeEvents}, decodesVideo...))
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	go p.run()
	return p, nil
}

func (p *Peer) upgrade(ctx context.Context, socket *websocket.Conn, network *rig.Network) (err error) {
	var client *rtcclient.Client
	if network == nil {
		client, err = rtcclient.Upgrade(ctx, socket)
	} else {
		var udp *net.UDPConn
		network.Do(func() { udp, err = net.ListenUDP("udp4", &net.UDPAddr{IP: socket.LocalAddr().(*net.TCPAddr).IP}) })
		if err != nil {
			return err
		}
		p.udp = ice.NewUDPMuxDefault(ice.UDPMuxParams{UDPConn: udp})
		client, err = rtcclient.UpgradeThrough(ctx, socket, p.udp)
	}
	if err == nil {
		p.line = client
	}
	return err
}

func fetchTicket(ctx context.Context, web *http.Client, url, token string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := web.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var answer struct{ Ticket, Message string }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || answer.Ticket == "" {
		return "", fmt.Errorf("no ticket: %s %s", response.Status, answer.Message)
	}
	return answer.Ticket, nil
}

func (p *Peer) run() {
	const emptyPicture = 6 // bytes of one that only times the round trip
	defer p.onWebRTC.Store(false)
	began, pulsed := time.Now(), time.Time{}
	for {
		message, err := p.line.Receive()
		switch {
		case err != nil:
		case message[0] == typePicture:
			if len(message) > emptyPicture {
				p.pictures.Add(1)
			}
			err = p.line.Send(slices.Concat([]byte{typePainted}, message[1:5], []byte{0}))
		case message[0] == typeHeartbeat && time.Since(pulsed) > pulseEvery:
			pulsed = time.Now()
			err = p.line.Send(binary.BigEndian.AppendUint64([]byte{typePulse}, uint64(pulsed.Sub(began).Milliseconds())))
		case message[0] == rtc.TypeReport:
			var report rtc.Report
			err = json.Unmarshal(message[1:], &report)
			p.onWebRTC.Store(report.Transport == "webrtc")
		}
		if err != nil {
			return
		}
	}
}

// OnWebRTC reports whether the session lives, and its pictures take the data channel.
func (p *Peer) OnWebRTC() bool { return p.onWebRTC.Load() }

// Pictures returns how many have arrived with operations in them.
func (p *Peer) Pictures() int { return int(p.pictures.Load()) }

// Close ends the session.
func (p *Peer) Close() {
	_ = p.line.Close()
	if p.udp != nil {
		_ = p.udp.Close()
	}
}
