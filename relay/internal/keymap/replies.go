package keymap

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

const (
	messageSize = 32
	replyKind   = 1 // of message; 0 is an error, and the rest are events
	// maxReply is in bytes, and holds a cursor of 1024 by 1024.
	maxReply       = 4 << 20
	firstExtension = 128
	xgbQueue       = 1000 // its cookieBuffer
)

var errBadServer = errors.New("the X server breaks the protocol")

// A replyCheck reports whether a reply holds all that its fields announce.
type replyCheck func(reply []byte) bool

func holds(reply []byte, bytes uint64) bool { return uint64(len(reply)) >= messageSize+bytes }

// checkFor knows every request of this package that has a reply, and returns nil for others.
func checkFor(request []byte) replyCheck {
	switch major, minor := request[0], request[1]; {
	case major == 15: // QueryTree
		return func(r []byte) bool { return holds(r, 4*uint64(xgb.Get16(r[16:]))) }
	case major == 20: // GetProperty
		return func(r []byte) bool { return holds(r, uint64(r[1]/8)*uint64(xgb.Get32(r[16:]))) }
	case major == 44: // QueryKeymap
		return func(r []byte) bool { return holds(r, 8) }
	case major == 98: // QueryExtension
		return func(r []byte) bool { return r[8] == 0 || r[9] >= firstExtension }
	case major >= firstExtension && minor == 4: // XFIXES's GetCursorImage
		return func(r []byte) bool { return holds(r, 4*uint64(xgb.Get16(r[12:]))*uint64(xgb.Get16(r[14:]))) }
	case major == 16, major == 23, major == 38, major == 43, major == 101, // InternAtom, GetSelectionOwner, QueryPointer, GetInputFocus, GetKeyboardMapping
		major >= firstExtension && (minor == 0 || len(request) == 4): // XFIXES's QueryVersion, VncExtSetParam, ListInputDevices
		return func([]byte) bool { return true }
	}
	return nil
}

// checkedStream passes on only well-formed answers to requests that were made. Any program on a desktop can take its X server's
// place, and xgb would panic, allocate gigabytes or wait for ever, in the process that serves every other screen.
type checkedStream struct {
	io.WriteCloser
	in      *bufio.Reader
	unread  []byte
	greeted bool // the server has answered the greeting

	mu             sync.Mutex
	greeting       bool   // has been sent
	sent, answered uint16 // sequence numbers
	checks         map[uint16]replyCheck
	failure        error // of reading, which alone sets it
}

func newCheckedStream(stream io.ReadWriteCloser) *checkedStream {
	return &checkedStream{WriteCloser: stream, in: bufio.NewReader(stream), checks: map[uint16]replyCheck{}}
}

// Write takes the greeting, and then one request at a time.
func (s *checkedStream) Write(p []byte) (int, error) {
	s.mu.Lock()
	if s.greeting {
		s.sent++
		if check := checkFor(p); check != nil {
			s.checks[s.sent] = check
		} else {
			delete(s.checks, s.sent)
		}
	}
	s.greeting = true
	failure := s.failure
	if s.mu.Unlock(); failure != nil {
		return 0, failure
	}
	return s.WriteCloser.Write(p)
}

func (s *checkedStream) Read(p []byte) (n int, err error) {
	if len(s.unread) == 0 && s.failure == nil {
		next := s.readMessage
		if !s.greeted {
			next, s.greeted = s.readSetup, true
		}
		if s.unread, err = next(); err != nil {
			s.unread = s.fail(err)
		}
	}
	if len(s.unread) == 0 {
		return 0, s.failure
	}
	n = copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// fail returns a last message for xgb. With its queue of requests full, it would wait for room for ever, so the oldest is refused.
func (s *checkedStream) fail(err error) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure = err; s.sent-s.answered < xgbQueue {
		return nil
	}
	refusal := make([]byte, messageSize)
	refusal[1] = xproto.BadImplementation
	xgb.Put16(refusal[2:], s.answered+1)
	return refusal
}

func (s *checkedStream) readMore(head []byte, bytes int) ([]byte, error) {
	whole := append(head, make([]byte, bytes)...)
	_, err := io.ReadFull(s.in, whole[len(head):])
	return whole, err
}

func (s *checkedStream) readSetup() (setup []byte, err error) {
	if setup, err = s.readMore(nil, 8); err == nil {
		setup, err = s.readMore(setup, 4*int(xgb.Get16(setup[6:])))
	}
	if err != nil {
		return nil, err
	}
	if setup[0] == 0 {
		return nil, fmt.Errorf("the X server refused the connection: %q", setup[8:min(len(setup), 8+int(setup[1]))])
	}
	defer func() {
		if recover() != nil { // xgb's parser checks no length
			err = fmt.Errorf("%w: its greeting is cut short", errBadServer)
		}
	}()
	var info xproto.SetupInfo
	if xproto.SetupInfoRead(setup[:len(setup):len(setup)], &info); len(info.Roots) == 0 {
		return nil, fmt.Errorf("%w: it has no screen", errBadServer)
	}
	return setup, nil
}

func (s *checkedStream) readMessage() ([]byte, error) {
	message, err := s.readMore(nil, messageSize)
	if err != nil || message[0] > replyKind {
		return message, err
	}
	if words := xgb.Get32(message[4:]); message[0] == replyKind {
		if words > maxReply/4 {
			return nil, fmt.Errorf("%w: a reply is over %d MiB", errBadServer, maxReply>>20)
		}
		if message, err = s.readMore(message, 4*int(words)); err != nil {
			return nil, err
		}
	}
	return message, s.accept(message)
}

// accept notes that the requests up to the one that a reply or an error answers are done with.
func (s *checkedStream) accept(answer []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	sequence, isReply := xgb.Get16(answer[2:]), answer[0] == replyKind
	switch check := s.checks[sequence]; {
	case sequence-s.answered-1 >= s.sent-s.answered, isReply && check == nil:
		return fmt.Errorf("%w: it answers what was not asked", errBadServer)
	case isReply && !check(answer):
		return fmt.Errorf("%w: a reply is cut short", errBadServer)
	case isReply || xgb.NewErrorFuncs[int(answer[1])] != nil: // xgb passes over an error that it does not know
		s.answered = sequence
		delete(s.checks, sequence)
	}
	return nil
}
