package scripted

import (
	"context"
	"image"
	"io"
	"net"
	"slices"
	"time"

	"github.com/screenrelay/screenrelay/rfb"
)

// A Manner is the main loop of a server that serves a copy of the screen, and has no fences. It makes one round a call.
type Manner func(*Poller)

// Dozing is x11vnc on a still screen, which a client finds napping and then wakes for a while.
// In a nap it reads one message a turn, and does not look at the screen.
func Dozing(p *Poller) {
	nap := 2 * time.Second
	if age := time.Since(p.openedAt); age == 0 {
		nap = 4 * time.Second
	} else if age < 6*time.Second {
		Awake(p)
		return
	}
	for began := time.Now(); time.Since(began) < nap && p.err == nil; p.sleep(250 * time.Millisecond) {
		p.turn()
	}
	p.turn()
	p.sleep(20 * time.Millisecond)
	p.look()
}

// Awake is x11vnc while the screen is in use.
func Awake(p *Poller) {
	for range 3 {
		p.turn()
		p.sleep(20 * time.Millisecond)
	}
	p.look()
	p.sleep(20 * time.Millisecond)
}

// Sweeping is x11vnc as it catches up with what changed while it had no client: each look compares one line in 32.
// A busy machine holds up each look for as long as stall returns.
func Sweeping(stall func() time.Duration) Manner {
	return func(p *Poller) {
		if p.looks == 0 {
			p.write(rfb.AppendEmptyRect(rfb.AppendUpdateHeader(nil, 1), rfb.EncodingServerIdentity))
		}
		for range 2 {
			p.sleep(10 * time.Millisecond)
			p.readAll()
		}
		p.answer()
		p.sleep(stall())
		p.lookAtLines()
	}
}

// BackingOff is QEMU. It looks and answers at one moment, and less often each time, until a message other than a request comes.
func BackingOff(p *Poller) {
	const shortest = 30 * time.Millisecond
	p.look()
	p.wanted = p.wanted || len(p.forced) > 0 // any request brings all changes
	if p.changed && p.wanted {
		p.interval = max(p.interval/2, shortest)
	} else {
		p.interval = min(p.interval+50*time.Millisecond, 3*time.Second)
	}
	p.answer()
	for began := time.Now(); time.Since(began) < p.interval && p.err == nil; p.sleep(shortest) {
		if p.readAll() {
			p.interval = shortest
		}
	}
}

// Every is a server that looks and answers at that interval, whatever it is sent.
func Every(interval time.Duration) Manner {
	return func(p *Poller) {
		p.readAll()
		p.look()
		p.answer()
		p.sleep(interval)
	}
}

// Trailing is wayvnc. It answers at once, from a copy that is a frame or two behind.
func Trailing(p *Poller) {
	seen := p.desktop.Picture()
	for range 4 {
		p.readAll()
		p.answer()
		p.sleep(10 * time.Millisecond)
	}
	p.take(seen)
}

// A Poller is one connection to such a server.
type Poller struct {
	desktop  *Desktop
	conn     net.Conn
	messages chan rfb.ClientMessage
	openedAt time.Time
	err      error

	copy     *rfb.Picture
	changed  bool              // all of the copy, since it was last sent
	forced   []image.Rectangle // asked for whether changed or not
	wanted   bool              // changes have been asked for
	sizes    bool              // ExtendedDesktopSize is on offer
	size     []byte            // the rectangle of it that is owed
	deferred bool
	interval time.Duration
	looks    int
}

// DialLike returns a dialer for a server of that manner. Like x11vnc, it starts with the copy that it has now.
func (d *Desktop) DialLike(manner Manner) func(context.Context) (io.ReadWriteCloser, error) {
	left := d.Picture()
	return func(context.Context) (io.ReadWriteCloser, error) {
		client, server := net.Pipe()
		p := &Poller{desktop: d, conn: server, messages: make(chan rfb.ClientMessage, 1<<10), openedAt: time.Now(), copy: left}
		d.servers.Go(func() { p.serve(manner) })
		return client, nil
	}
}

func (p *Poller) serve(manner Manner) {
	defer p.conn.Close()
	server, err := rfb.Accept(p.conn, rfb.ServerInit{Size: p.copy.Size, Name: "scripted"})
	if err != nil {
		return
	}
	p.desktop.servers.Go(func() {
		defer close(p.messages)
		for m, err := server.Receive(); err == nil; m, err = server.Receive() {
			p.messages <- *m
		}
	})
	for p.write(rfb.AppendClipboardCaps(nil)); p.err == nil; {
		manner(p)
	}
}

func (p *Poller) sleep(d time.Duration) {
	if p.err == nil {
		time.Sleep(d)
	}
}

func (p *Poller) write(message []byte) {
	if p.err == nil {
		_, p.err = p.conn.Write(message)
	}
}

func (p *Poller) look() { p.take(p.desktop.Picture()) }

func (p *Poller) lookAtLines() {
	const every, blindFor = 32, 500 * time.Millisecond
	if p.looks++; time.Since(p.openedAt) < blindFor {
		return
	}
	seen, width := p.desktop.Picture(), p.copy.Size.X
	for y := range p.copy.Size.Y {
		if y%every != p.looks%every {
			copy(seen.Pix[y*width:][:width], p.copy.Pix[y*width:])
		}
	}
	p.take(seen)
}

func (p *Poller) take(seen *rfb.Picture) {
	p.copy, p.changed = seen, p.changed || !slices.Equal(seen.Pix, p.copy.Pix)
}

// turn is LibVNCServer's: one message is read, and what is owed goes a turn after it became so.
func (p *Poller) turn() {
	p.read()
	if p.deferred {
		p.answer()
	}
	p.deferred = !p.deferred && (p.size != nil || len(p.forced) > 0 || p.changed && p.wanted)
}

// readAll reports whether there was a message that rouses QEMU.
func (p *Poller) readAll() (rousing bool) {
	for kind, ok := p.read(); ok; kind, ok = p.read() {
		rousing = rousing || kind > rfb.MessageUpdateRequest
	}
	return rousing
}

func (p *Poller) read() (rfb.MessageType, bool) {
	select {
	case m, ok := <-p.messages:
		if !ok {
			p.err = io.EOF
			return 0, false
		}
		p.handle(m)
		return m.Type, true
	default:
		return 0, false
	}
}

func (p *Poller) handle(m rfb.ClientMessage) {
	switch {
	case m.Type == rfb.MessageSetEncodings:
		p.sizes = slices.Contains(m.Encodings, rfb.EncodingExtendedDesktopSize)
	case m.Type == rfb.MessageSetDesktopSize && p.sizes:
		p.size = rfb.AppendExtendedDesktopSize(nil, p.copy.Size, rfb.ResizeByThisClient, rfb.ResizeProhibited)
	case m.Type != rfb.MessageUpdateRequest:
	case m.Incremental:
		p.wanted = true
	default:
		if p.forced = append(p.forced, m.Area); p.sizes && p.size == nil {
			p.size = rfb.AppendExtendedDesktopSize(nil, p.copy.Size, rfb.ResizeByServer, rfb.ResizeDone)
		}
	}
}

// answer sends one update, if any is owed. A size goes before any pixels, and alone.
func (p *Poller) answer() {
	if p.size != nil {
		p.write(append(rfb.AppendUpdateHeader(nil, 1), p.size...))
		p.size = nil
		return
	}
	areas := p.forced
	if p.changed && p.wanted {
		areas, p.changed = []image.Rectangle{p.copy.Bounds()}, false
	}
	if len(areas) == 0 {
		return
	}
	update := rfb.AppendUpdateHeader(nil, len(areas))
	for _, r := range areas {
		update = appendRaw(update, p.copy, r)
	}
	p.forced, p.wanted = nil, false
	p.write(update)
}
