// Package longplay makes hours of archive from a short recording.
package longplay

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/screenrelay/screenrelay/internal/codec/fbs"
)

// Write fills dir with files that are named as an archive's, last perFile each, and play a recording over and over from
// start to end. Each file begins it anew. The recording must be this program's, and keep its size.
// Write returns how long one round lasts.
func Write(dir string, recording []byte, start, end time.Time, perFile time.Duration) (round time.Duration, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return 0, err
	}
	for ; start.Before(end) && err == nil; start = start.Add(perFile) {
		var file *os.File
		if file, err = os.OpenFile(filepath.Join(dir, start.UTC().Format("20060102T150405.000Z.fbs")), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			break
		}
		out := bufio.NewWriter(file)
		round, err = repeat(fbs.NewWriter(out), recording, min(perFile, end.Sub(start)))
		err = errors.Join(err, out.Flush(), file.Close())
	}
	return round, err
}

func repeat(out *fbs.Writer, recording []byte, length time.Duration) (round time.Duration, err error) {
	for began := time.Duration(0); ; began += round {
		in, err := fbs.NewReader(bytes.NewReader(recording))
		for greeting := true; err == nil; greeting = false {
			var data []byte
			var at time.Duration
			if data, at, err = in.ReadBlock(); err != nil {
				round = at + 100*time.Millisecond
			} else if began+at >= length {
				return round, nil
			} else if !greeting || began == 0 {
				err = out.WriteBlock(data, began+at)
			}
		}
		if !errors.Is(err, io.EOF) && (in == nil || !errors.Is(err, fbs.ErrTorn)) {
			return 0, err
		}
	}
}
