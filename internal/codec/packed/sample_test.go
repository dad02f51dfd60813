package packed_test

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"testing"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// The sample is some seconds of Chromium, and then every exact operation at random. If this fails, so would people's recordings:
// a new format needs a new encoding, beside this one.
func TestARecordingThatWasKeptStillPlays(t *testing.T) {
	file, err := os.Open("testdata/sample.fbs")
	rig.Check(t, err)
	defer file.Close()
	player, err := fbs.NewPlayer(file)
	rig.Check(t, err)
	pictures, sum := 0, crc32.NewIEEE()
	for {
		step, err := player.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if rig.Check(t, err); !step.Changed.Empty() {
			p := player.Picture()
			for y := step.Changed.Min.Y; y < step.Changed.Max.Y; y++ {
				rig.Check(t, binary.Write(sum, binary.BigEndian, p.Pix[y*p.Size.X+step.Changed.Min.X:][:step.Changed.Dx()]))
			}
			pictures++
		}
	}
	if pictures != 71 || sum.Sum32() != 0xf22ed96c {
		t.Errorf("it has %d pictures with the checksum %#x", pictures, sum.Sum32())
	}
}
