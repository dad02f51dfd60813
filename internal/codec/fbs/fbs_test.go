package fbs_test

import (
	"bytes"
	"errors"
	"image"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/rfb"
)

var size = image.Pt(16, 8)

func fill(colour uint32) []byte {
	return rfb.AppendTightFill(rfb.AppendUpdateHeader(nil, 1), image.Rectangle{Max: size}, rfb.NativeFormat(), colour)
}

// file has a block each second, and returns where each ends.
func file(blocks ...[]byte) (data []byte, ends []int) {
	var out bytes.Buffer
	w := fbs.NewWriter(&out)
	for i, block := range blocks {
		_ = w.WriteBlock(block, time.Duration(i)*time.Second)
		ends = append(ends, out.Len())
	}
	return out.Bytes(), ends
}

// play returns the corner's colour and the second of each step.
func play(data []byte) (colours []uint32, seconds []int, err error) {
	player, err := fbs.NewPlayer(bytes.NewReader(data))
	for err == nil {
		var step fbs.Step
		if step, err = player.Next(); err == nil {
			colours, seconds = append(colours, player.Picture().Pix[0]&0xFFFFFF), append(seconds, int(step.At/time.Second))
		}
	}
	return colours, seconds, err
}

func TestLayout(t *testing.T) {
	got, _ := file([]byte("abcde"), []byte("fghi"))
	if want := "FBS 001.000\n" + "\x00\x00\x00\x05abcde\x00\x00\x00\x00\x00\x00\x00" + "\x00\x00\x00\x04fghi\x00\x00\x03\xe8"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if err := fbs.NewWriter(io.Discard).WriteBlock(nil, 50*24*time.Hour); !errors.Is(err, fbs.ErrTooLong) {
		t.Errorf("a time that wraps around gave %v", err)
	}
}

func TestAFileCutAnywherePlaysUpToItsLastWholeBlock(t *testing.T) {
	whole, ends := file(fbs.Greeting(size, "desk"), fill(1), fill(2), fill(3))
	for cut := 0; cut <= len(whole); cut++ {
		blocks, atEnd := slices.BinarySearch(ends, cut)
		wantErr := fbs.ErrTorn
		if atEnd {
			blocks, wantErr = blocks+1, io.EOF
		}
		if colours, _, err := play(whole[:cut]); !slices.Equal(colours, []uint32{1, 2, 3}[:max(0, blocks-1)]) || !errors.Is(err, wantErr) {
			t.Errorf("cut at %d of %v: played %v, then %v", cut, ends, colours, err)
		}
	}
}

func TestOtherWritersFiles(t *testing.T) {
	init := fbs.Greeting(size, "desk")[16:]
	split := fill(7)
	data, _ := file([]byte("RFB 003.008\n"), []byte{1, 1}, []byte{0, 0, 0, 0}, init, split[:5], append(split[5:], 2), fill(8))
	data = append(data, make([]byte, 64)...) // what a power cut can leave
	if colours, seconds, err := play(data); !slices.Equal(colours, []uint32{7, 8}) || !slices.Equal(seconds, []int{5, 6}) || !errors.Is(err, io.EOF) {
		t.Errorf("played %v at %v, then %v", colours, seconds, err)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	greeting := fbs.Greeting(size, "desk")
	of := func(blocks ...[]byte) string { data, _ := file(blocks...); return string(data) }
	for _, c := range []struct{ data, want string }{
		{"hello", "not a recording"},
		{"RIFF....AVI LIST", "not a recording"},
		{of([]byte("SSH-2.0-OpenSSH")), "does not speak RFB"},
		{of(fbs.Greeting(image.Pt(9000, 10), "")), "8192"},
		{of(bytes.Replace(greeting, []byte{32, 24}, []byte{16, 16}, 1)), "pixel format"},
		{of(greeting) + "\xff\xff\xff\xff", "over the limit"},
		{of(greeting, fill(1), []byte{99}), "damaged at 2s"},
		{of(greeting, fill(1)[:6]), "cut short"},
	} {
		if _, _, err := play([]byte(c.data)); !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gave %q, want %q", c.data, err, c.want)
		}
	}
}

func FuzzPlayer(f *testing.F) {
	header := rfb.AppendUpdateHeader(nil, 1)
	seed, _ := file(fbs.Greeting(size, "desk"), fill(1), rfb.AppendUpdateHeader(nil, 0),
		rfb.AppendCopyRect(slices.Clone(header), image.Rect(0, 0, 4, 4), image.Pt(2, 2)),
		rfb.AppendDesktopSize(slices.Clone(header), image.Pt(4, 4)),
		rfb.AppendRaw(slices.Clone(header), image.Rect(1, 1, 2, 2), []byte{1, 2, 3, 4}))
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		player, err := fbs.NewPlayer(bytes.NewReader(data))
		for before := time.Duration(0); err == nil; {
			var step fbs.Step
			if step, err = player.Next(); err == nil && (step.At < before || !step.Changed.In(player.Picture().Bounds())) {
				t.Fatalf("%+v follows %v, on a picture of %v", step, before, player.Picture().Size)
			}
			before = step.At
		}
	})
}
