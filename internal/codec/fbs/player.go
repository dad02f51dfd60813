package fbs

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/packed"
	"github.com/screenrelay/screenrelay/rfb"
)

// A Player decodes a recording, update by update.
type Player struct {
	stream *stream
	client *rfb.Client
	canvas canvas

	decoder          packed.Decoder
	notice, sharpens bool
}

type Step struct {
	At      time.Duration
	Changed image.Rectangle // around all that was drawn; empty if only time passed

	// Only packed recordings say these.
	Notice   bool // the picture stands in for the screen, which is in a takeover or not live
	Sharpens bool // the step only makes the picture before it exact, so it belongs to that picture's moment
}

// A Header is what a packed block says of itself. Playing can begin at the greeting followed by any Key block.
type Header = packed.Header

// HeaderOf reads the first packed.HeaderSize bytes of a block, and reports whether it is a packed one.
func HeaderOf(block []byte) (Header, bool) { return packed.HeaderOf(block) }

// NewPlayer reads a recording up to its first update.
func NewPlayer(in io.Reader) (*Player, error) {
	blocks, err := NewReader(bufio.NewReader(in))
	if err != nil {
		return nil, err
	}
	s := &stream{blocks: blocks, handshake: []byte{}}
	client, err := rfb.NewClient(s, rfb.ClientConfig{Password: "unheard"})
	if errors.Is(s.err, io.EOF) {
		return nil, ErrTorn
	}
	if err := cmp.Or(s.err, err, checkFormat(s.handshake)); err != nil {
		return nil, err
	}
	s.handshake = nil
	p := &Player{stream: s, client: client, canvas: canvas{Picture: rfb.NewPicture(client.Size())}}
	s.unpack = p.unpack
	return p, nil
}

// Title is the desktop's name at the start.
func (p *Player) Title() string { return p.client.Name() }

// Picture is the screen after the last step. After an error it may hold a part of an update.
func (p *Player) Picture() *rfb.Picture { return p.canvas.Picture }

// Next plays one update. The end is io.EOF, or ErrTorn if the file stops within a block or an update.
func (p *Player) Next() (Step, error) {
	p.canvas.changed, p.sharpens = image.Rectangle{}, false
	for {
		event, err := p.client.Receive(&p.canvas)
		switch _, isUpdate := event.(rfb.Update); {
		case isUpdate:
			return Step{p.stream.at, p.canvas.changed, p.notice, p.sharpens}, nil
		case err == nil:
		case err == io.EOF: //nolint:errorlint // bare, it means between messages
			return Step{}, io.EOF
		case errors.Is(p.stream.err, io.EOF), errors.Is(p.stream.err, ErrTorn):
			return Step{}, ErrTorn
		default:
			return Step{}, fmt.Errorf("the recording is damaged at %v: %w", p.stream.at, cmp.Or(p.stream.err, err))
		}
	}
}

// Skip takes from a block only what later ones need. To begin at a Whole block, skip those from the Key before it, and play on from there.
func (p *Player) Skip(block []byte) error {
	if _, isPacked := HeaderOf(block); !isPacked {
		return nil
	}
	return p.decoder.Skip(block)
}

// unpack draws a packed block, which the RFB client does not know, and gives it an empty update in its place.
func (p *Player) unpack(block []byte) ([]byte, error) {
	h, isPacked := HeaderOf(block)
	if !isPacked {
		return block, nil
	}
	if err := p.decoder.Apply(block, p.canvas.Picture); err != nil {
		return nil, err
	}
	p.canvas.changed, p.notice, p.sharpens = h.Changed, h.Notice, h.Sharpens
	return rfb.AppendUpdateHeader(nil, 0), nil
}

// stream joins the blocks into a connection. A Read never goes past one block, so at is the time of the last byte decoded.
type stream struct {
	blocks    *Reader
	rest      []byte
	at        time.Duration
	err       error
	unpack    func(block []byte) ([]byte, error) // nil during the handshake
	handshake []byte                             // the first bytes read, while it is not nil
}

const maxHandshake = 512 // up to the pixel format

func (s *stream) Read(p []byte) (int, error) {
	for len(s.rest) == 0 && s.err == nil {
		if s.rest, s.at, s.err = s.blocks.ReadBlock(); s.err == nil && s.unpack != nil {
			s.rest, s.err = s.unpack(s.rest)
		}
	}
	n := copy(p, s.rest)
	if s.rest = s.rest[n:]; s.handshake != nil {
		s.handshake = append(s.handshake, p[:min(n, maxHandshake-len(s.handshake))]...)
	}
	return n, s.err
}

func (*stream) Write(p []byte) (int, error) { return len(p), nil }

type canvas struct {
	*rfb.Picture
	changed image.Rectangle
}

func (c *canvas) Resize(size image.Point) {
	c.Picture.Resize(size)
	c.changed = c.Bounds()
}

func (c *canvas) Paint(r image.Rectangle, pix []uint32) {
	c.Picture.Paint(r, pix)
	c.changed = c.changed.Union(r)
}

func (c *canvas) Fill(r image.Rectangle, colour uint32) {
	c.Picture.Fill(r, colour)
	c.changed = c.changed.Union(r)
}

func (c *canvas) Copy(r image.Rectangle, from image.Point) {
	c.Picture.Copy(r, from)
	c.changed = c.changed.Union(r)
}
