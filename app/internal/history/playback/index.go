package playback

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/screenrelay/screenrelay/app/internal/history/recording"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
	"github.com/screenrelay/screenrelay/internal/codec/fbs"
	"github.com/screenrelay/screenrelay/rfb"
)

// The endings that the index's files have after their recording's name. A new format takes new ones, and the old files go.
const outlineFile, snapshotsFile = ".outline1", ".snapshots1"

// An index is the folder of what has been worked out about an archive's files. Any of it can be lost, and is then made again.
type index string

func (x index) path(name string) string { return filepath.Join(string(x), name) }

// makeRoom fails unless size bytes may be written.
func (x index) makeRoom(size int) error {
	if err := os.Mkdir(string(x), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return recording.CheckRoom(string(x), int64(size))
}

// keepOnly deletes all but the files of these tapes.
func (x index) keepOnly(tapes []*tape) error {
	wanted := map[string]bool{}
	for _, t := range tapes {
		wanted[t.name+outlineFile], wanted[t.name+snapshotsFile] = true, true
	}
	var err error
	entries, _ := os.ReadDir(string(x)) // there may be none yet
	for _, entry := range entries {
		if name := entry.Name(); !wanted[name] && strings.Contains(name, ".fbs.") {
			err = errors.Join(err, os.Remove(x.path(name)))
		}
	}
	return err
}

// loadOutline returns nil if there is none, or it is damaged.
func (x index) loadOutline(name string) *outline {
	var o outline
	file, err := os.ReadFile(x.path(name + outlineFile))
	if err == nil {
		_, err = unzip(file, &o, 0)
	}
	if err != nil {
		return nil
	}
	return &o
}

func (x index) storeOutline(name string, o *outline) error {
	file := zip(o, nil)
	if err := x.makeRoom(len(file)); err != nil {
		return err
	}
	if len(o.Survey.Snapshots) == 0 { // those of a file that had this name before
		if err := os.Remove(x.path(name + snapshotsFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return atomicfile.Replace(atomicfile.File{Path: x.path(name + outlineFile), Data: file})
}

// storeSnapshot puts one at an offset of a tape's snapshots, in place of all that was from there on.
func (x index) storeSnapshot(name string, s fbs.Snapshot, offset int64) (snapshot, error) {
	pixels, _ := binary.Append(nil, binary.LittleEndian, s.Picture.Pix) // of a fixed size
	data := zip(s.Streams, pixels)
	if err := x.makeRoom(len(data)); err != nil {
		return snapshot{}, err
	}
	file, err := os.OpenFile(x.path(name+snapshotsFile), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return snapshot{}, err
	}
	if err = file.Truncate(offset); err == nil {
		_, err = file.WriteAt(data, offset)
	}
	return snapshot{Place: extent{offset, int64(len(data))}, Checksum: crc32.ChecksumIEEE(data)}, errors.Join(err, file.Close())
}

// loadSnapshot returns nil if it is missing or damaged.
func (x index) loadSnapshot(name string, which snapshot) *fbs.Snapshot {
	file, err := os.Open(x.path(name + snapshotsFile))
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, which.Place.Length)
	if _, err := file.ReadAt(data, which.Place.Offset); err != nil || crc32.ChecksumIEEE(data) != which.Checksum {
		return nil
	}
	s := fbs.Snapshot{Picture: *rfb.NewPicture(which.Mark.Size)}
	pixels, err := unzip(data, &s.Streams, 4*len(s.Picture.Pix))
	if err == nil {
		_, err = binary.Decode(pixels, binary.LittleEndian, s.Picture.Pix)
	}
	if err != nil {
		return nil
	}
	return &s
}

// zip compresses a value and some bytes after it.
func zip(value any, rest []byte) []byte {
	var file bytes.Buffer
	out, _ := zlib.NewWriterLevel(&file, 5) // a valid level
	_ = gob.NewEncoder(out).Encode(value)   // plain data, to memory
	_, _ = out.Write(rest)
	_ = out.Close()
	return file.Bytes()
}

// unzip undoes zip, where the rest is expected to be about size bytes long.
func unzip(file []byte, value any, size int) (rest []byte, err error) {
	in, err := zlib.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	plain := bytes.NewBuffer(make([]byte, 0, size+size/8))
	if _, err := plain.ReadFrom(in); err != nil { // to the checksum
		return nil, err
	}
	err = gob.NewDecoder(plain).Decode(value)
	return plain.Bytes(), err
}
