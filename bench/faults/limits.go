package main

import (
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/bench/internal/audience"
	"github.com/screenrelay/screenrelay/internal/rig"
)

const (
	// memoryCap bounds the relay's writable memory, of which an idle one maps about 100 MiB. Past it, the relay dies.
	memoryCap    = 192 << 20
	capPerViewer = 150 << 10
	atOnce       = 4 // offenders of each kind

	handshakeLimit = 10 * time.Second
	defaultViewers = 2000
)

// An offence is input past a limit. commit returns the relay's answer, which must match refusal.
type offence struct {
	what, refusal string
	commit        func() (string, error)
}

func limits(r *run) {
	servers, flags := r.startBadServers()
	if r.crowd != defaultViewers {
		flags = append(flags, "--max-viewers", fmt.Sprint(r.crowd))
	}
	s := r.newTestbed(r.screen, flags...)
	s.capMemory(memoryCap)
	bystander := s.gather(len(audience.Transports))

	slow := s.slowHandshakes()
	for _, o := range s.serverOffences(servers) {
		s.judge(o, 1, time.Second)()
	}
	for _, o := range s.clientOffences() {
		s.judge(o, atOnce, time.Second)()
	}
	for _, verdict := range slow {
		verdict()
	}
	r.newPainter(s.xvnc.Display, 0).page(image.Rectangle{Max: r.screen})()
	bystander.awaitExact()
	r.note("… other viewers, and the relay's memory", "undisturbed; %s at its peak, under a cap of %d MiB", megabytes(s.relay.PeakMemory(r)), memoryCap>>20)
	bystander.leave()
	s.fillSeats()
}

func (s *testbed) capMemory(bytes uint64) {
	rig.Check(s, unix.Prlimit(s.relay.PID(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
}

// judge commits an offence several times at once, in the background. The verdict waits for the answers.
func (s *testbed) judge(o offence, times int, within time.Duration) (verdict func()) {
	var offenders errgroup.Group
	began, took := time.Now(), make(chan time.Duration, times)
	for range times {
		offenders.Go(func() error {
			answer, err := o.commit()
			if took <- time.Since(began); err == nil && !regexp.MustCompile(o.refusal).MatchString(answer) {
				err = fmt.Errorf("the answer is %q, which lacks %q", answer[max(0, len(answer)-300):], o.refusal)
			}
			return err
		})
	}
	return func() {
		if err := offenders.Wait(); err != nil {
			s.check(o.what, "refused", false, "%v", err)
			return
		}
		for range times - 1 {
			<-took
		}
		s.within(o.what+": refused after", <-took, within)
	}
}

func (s *testbed) fillSeats() {
	s.capMemory(memoryCap + capPerViewer*uint64(s.crowd))
	rig.Eventually(s, "the viewers to have left", func() bool { return s.stateOf(screenName).Viewers == 0 })
	for range s.crowd {
		rig.Retry(s, "a seat", s.seat)
	}
	s.judge(offence{fmt.Sprintf("Viewer %d on a WebSocket", s.crowd+1), fmt.Sprint("503.*", s.crowd), func() (string, error) {
		return fmt.Sprint(s.seat()), nil
	}}, 1, time.Second)()
	s.judge(offence{"… on `viewer.sock`", fmt.Sprint(s.crowd), func() (string, error) {
		return trickle("unix", s.relay.ViewerSocket(screenName), "RFB 003.003\n")
	}}, 1, time.Second)()
}

func (s *testbed) seat() error {
	_, err := s.skim(s.relay.RFBURL(screenName, s.watch), nil)
	return err
}

// slowHandshakes never finish. Some of them send a byte now and then, which must not earn more time.
func (s *testbed) slowHandshakes() (verdicts []func()) {
	web := strings.TrimPrefix(s.relay.URL, "http://")
	post := "POST " + desk + "/takeover HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + s.control + "\r\nContent-Length: 1000\r\n\r\n"
	ice := regexp.MustCompile(`tcp=(127\.0\.0\.1:\d+)`).FindStringSubmatch(s.relay.Output())
	if ice == nil {
		s.Fatalf("the log names no TCP port for WebRTC")
	}
	for _, o := range []offence{
		{"Slow HTTP headers", "", func() (string, error) { return trickle("tcp", web, "GET /healthz HTTP/1.1\r\nX:") }},
		{"A slow body", "timeout", func() (string, error) { return trickle("tcp", web, post) }},
		{"A slow start on WebRTC's TCP port", "", func() (string, error) { return trickle("tcp", ice[1], "\x01\x00") }},
		{"No RFB handshake on a WebSocket", "handshake within 10s", func() (string, error) { return s.say(audience.RFBWebSocket, s.watch, []byte("RFB 00")) }},
		{"A slow RFB handshake on `viewer.sock`", "", func() (string, error) { return trickle("unix", s.relay.ViewerSocket(screenName), "") }},
		{"A screen's server that never greets", "handshake within 10s", func() (string, error) { return s.causeOf(silentServer) }},
	} {
		verdicts = append(verdicts, s.judge(o, 1, handshakeLimit+time.Second))
	}
	return verdicts
}

// trickle sends a beginning and then a byte of RFB's version every 2 s, which is too slow to finish it.
// It returns what came before the relay hung up.
func trickle(network, address, beginning string) (string, error) {
	conn, err := net.Dial(network, address)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(2 * handshakeLimit)) // if it fails, so does the read
	go func() {
		for _, piece := range append([]string{beginning}, strings.Split("RFB 003.008", "")...) {
			if _, err := io.WriteString(conn, piece); err != nil {
				return
			}
			time.Sleep(2 * time.Second)
		}
	}()
	answer, err := io.ReadAll(conn)
	if errors.Is(err, unix.ECONNRESET) {
		err = nil
	}
	return string(answer), err
}

// say sends one message on a viewer's WebSocket, and returns the close frame or the first notice.
func (s *testbed) say(over audience.Transport, token string, message []byte) (string, error) {
	const typeNotice = 0x12
	address, err := s.address(over, token, offender)
	if err != nil {
		return "", err
	}
	conn, _, err := websocket.DefaultDialer.Dial(address, nil) //nolint:bodyclose // the socket owns it
	if err != nil {
		return "", err
	}
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(rig.Patience)) // if it fails, so does the read
	conn.SetCloseHandler(func(int, string) error { return nil })
	go func() { _ = conn.WriteMessage(websocket.BinaryMessage, message) }() // the relay need not read it all
	for {
		_, answer, err := conn.ReadMessage()
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
			return closed.Error(), nil
		}
		if err != nil || over == audience.BuiltinWebSocket && answer[0] == typeNotice {
			return string(answer), err
		}
	}
}
