// Package fbs reads and writes FBS 001.000, the file format of recorded VNC sessions: a signature line, then the server's side
// of an RFB session in timestamped blocks.
package fbs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"time"
)

const (
	signature = "FBS 001.000\n"
	// maxBlock is above the largest screen in Raw pixels.
	maxBlock = 300 << 20
	// MaxDuration is the largest timestamp.
	MaxDuration = math.MaxUint32 * time.Millisecond
)

var (
	errNotFBS  = errors.New("not a recording: it does not begin with the line FBS 001.000")
	ErrTorn    = errors.New("the recording is cut short")
	ErrTooLong = errors.New("a recording cannot last over 49 days")
)

// A Writer writes a file, each block in one Write.
type Writer struct {
	out     io.Writer
	started bool
	buf     []byte
}

// NewWriter returns a writer that writes nothing before the first block.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

// WriteBlock adds what the server sent at a time since the start.
func (w *Writer) WriteBlock(data []byte, at time.Duration) error {
	if at > MaxDuration {
		return ErrTooLong
	}
	buf := w.buf[:0]
	if !w.started {
		buf, w.started = append(buf, signature...), true
	}
	buf = append(binary.BigEndian.AppendUint32(buf, uint32(len(data))), data...)
	buf = append(buf, make([]byte, padding(len(data)))...)
	w.buf = binary.BigEndian.AppendUint32(buf, uint32(at.Milliseconds()))
	_, err := w.out.Write(w.buf)
	return err
}

func padding(length int) int { return -length & 3 }

type Reader struct {
	in  io.Reader
	buf bytes.Buffer // grows with what is really there, whatever a length claims
	at  time.Duration
}

// NewReader reads the signature. A file that is empty or ends within it gives ErrTorn.
func NewReader(in io.Reader) (*Reader, error) {
	r := &Reader{in: in}
	line, err := r.read(len(signature))
	if !bytes.HasPrefix([]byte(signature), line) {
		return nil, errNotFBS
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// ReadBlock returns the next whole block, which is valid until the next call. Times never go back.
// The end is io.EOF between blocks, and ErrTorn within one.
func (r *Reader) ReadBlock() (data []byte, at time.Duration, err error) {
	head, err := r.read(4)
	if len(head) == 0 && errors.Is(err, ErrTorn) {
		err = io.EOF
	}
	if err != nil {
		return nil, r.at, err
	}
	claimed := binary.BigEndian.Uint32(head)
	if claimed > maxBlock {
		return nil, r.at, fmt.Errorf("a block claims %d bytes, over the limit of 300 MiB", claimed)
	}
	length := int(claimed)
	rest, err := r.read(length + padding(length) + 4)
	if err != nil {
		return nil, r.at, err
	}
	r.at = max(r.at, time.Duration(binary.BigEndian.Uint32(rest[len(rest)-4:]))*time.Millisecond)
	return rest[:length], r.at, nil
}

func (r *Reader) read(n int) ([]byte, error) {
	r.buf.Reset()
	_, err := io.CopyN(&r.buf, r.in, int64(n))
	if errors.Is(err, io.EOF) {
		err = ErrTorn
	}
	return r.buf.Bytes(), err
}
