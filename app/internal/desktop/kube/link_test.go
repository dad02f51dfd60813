package kube

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// greet has a pod's end say hello to whoever it admits.
func greet(t *testing.T, pod end) net.Listener {
	listener, err := pod.listen("127.0.0.1:0")
	rig.Check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, "hello")
			conn.Close()
		}
	}()
	return listener
}

func heard(conn net.Conn, err error) string {
	if err != nil {
		return ""
	}
	defer conn.Close()
	text, _ := io.ReadAll(conn)
	return string(text)
}

func TestAPodAdmitsOnlyItsRelay(t *testing.T) {
	relay, pod := newLink()
	otherRelay, otherPod := newLink()
	address := greet(t, pod).Addr().String()
	if got := heard(relay.dial(t.Context(), address)); got != "hello" {
		t.Errorf("its relay heard %q", got)
	}
	for who, caller := range map[string]end{"another pod": otherPod, "another screen's link": otherRelay, "a program in the pod": pod} {
		caller.Peer = relay.Peer
		if got := heard(caller.dial(t.Context(), address)); got != "" {
			t.Errorf("%s heard %q", who, got)
		}
	}
	if got := heard(tls.Dial("tcp", address, &tls.Config{InsecureSkipVerify: true})); got != "" {
		t.Errorf("a caller without a key heard %q", got)
	}
}

func TestAnotherPodAtTheAddressIsNotTakenForTheScreens(t *testing.T) {
	relay, pod := newLink()
	_, successor := newLink()
	successor.Peer = pod.Peer
	if _, err := relay.dial(t.Context(), greet(t, successor).Addr().String()); !errors.Is(err, errStranger) {
		t.Errorf("got %v", err)
	}
}
