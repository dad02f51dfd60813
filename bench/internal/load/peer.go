package load

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/screenrelay/screenrelay/internal/rig/rtcclient"
	"github.com/screenrelay/screenrelay/internal/rtc"
)

// The built-in viewer's messages that a peer needs, from docs/protocol.md.
const (
	typePicture   = 0x01
	typePainted   = 0x02
	typeHeartbeat = 0x10
	typePulse     = 0x20
	pulseEvery    = 400 * time.Millisecond
)

// A Peer is a built-in viewer over WebRTC, which acknowledges pictures without decoding them.
type Peer struct {
	client   *rtcclient.Client
	onWebRTC atomic.Bool
	pictures atomic.Int64
}

// ConnectPeer joins the screen at a URL such as http://127.0.0.1:6080/api/v1/screens/desk, until ctx ends.
func ConnectPeer(ctx context.Context, screen, token, viewer string) (*Peer, error) {
	ticket, err := fetchTicket(ctx, screen+"/ticket?viewer="+viewer, token)
	if err != nil {
		return nil, err
	}
	address := "ws" + strings.TrimPrefix(screen, "http") + "/view?cache=load&ticket=" + ticket
	socket, _, err := websocket.DefaultDialer.DialContext(ctx, address, nil) //nolint:bodyclose // the socket owns it
	if err != nil {
		return nil, err
	}
	client, err := rtcclient.Upgrade(ctx, socket)
	if err != nil {
		return nil, err
	}
	p := &Peer{client: client}
	go p.run()
	return p, nil
}

func fetchTicket(ctx context.Context, url, token string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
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
	defer p.onWebRTC.Store(false)
	began, pulsed := time.Now(), time.Time{}
	for {
		message, err := p.client.Receive()
		switch {
		case err != nil:
		case message[0] == typePicture:
			p.pictures.Add(1)
			err = p.client.Send(slices.Concat([]byte{typePainted}, message[1:5], []byte{0}))
		case message[0] == typeHeartbeat && time.Since(pulsed) > pulseEvery:
			pulsed = time.Now()
			err = p.client.Send(binary.BigEndian.AppendUint64([]byte{typePulse}, uint64(pulsed.Sub(began).Milliseconds())))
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

// Pictures returns how many have arrived.
func (p *Peer) Pictures() int { return int(p.pictures.Load()) }

// Close ends the session.
func (p *Peer) Close() { _ = p.client.Close() }
