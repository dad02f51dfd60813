package video

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"time"

	"github.com/at-wat/ebml-go"
	element "github.com/at-wat/ebml-go/webm"
)

const track = 1

// A container lays VP8 frames out as a WebM file that can be sought: a head, a cluster for each key frame, and their index.
// The head comes last, so an unfinished file is no video at all.
type container struct {
	file    io.WriterAt
	size    image.Point
	frame   time.Duration // how long the last lasts
	body    int64         // where the segment's content begins, from which positions count
	end     int64
	cluster element.Cluster
	cues    element.Cues
}

func newContainer(file io.WriterAt, size image.Point, frame time.Duration) *container {
	c := &container{file: file, size: size, frame: frame}
	c.body = int64(len(Signature()) + len(segmentStart(0)))
	c.end = c.body + int64(len(c.describe(0, 0)))
	return c
}

func (c *container) add(frame []byte, at time.Duration, key bool) error {
	if key {
		if err := c.flush(); err != nil {
			return err
		}
		c.cluster = element.Cluster{Timecode: uint64(at.Milliseconds())}
	}
	offset := int16(uint64(at.Milliseconds()) - c.cluster.Timecode)
	c.cluster.SimpleBlock = append(c.cluster.SimpleBlock, ebml.Block{TrackNumber: track, Timecode: offset, Keyframe: key, Data: [][]byte{frame}})
	return nil
}

func (c *container) flush() error {
	if len(c.cluster.SimpleBlock) == 0 {
		return nil
	}
	position := element.CueTrackPosition{CueTrack: track, CueClusterPosition: uint64(c.end - c.body)}
	c.cues.CuePoint = append(c.cues.CuePoint, element.CuePoint{CueTime: c.cluster.Timecode, CueTrackPositions: []element.CueTrackPosition{position}})
	return c.append(marshal(&struct{ Cluster element.Cluster }{c.cluster}))
}

func (c *container) append(data []byte) error {
	n, err := c.file.WriteAt(data, c.end)
	c.end += int64(n)
	return err
}

func (c *container) finish(duration time.Duration) error {
	if err := c.flush(); err != nil {
		return err
	}
	cuesAt := c.end - c.body
	if err := c.append(marshal(&struct{ Cues element.Cues }{c.cues})); err != nil {
		return err
	}
	_, err := c.file.WriteAt(bytes.Join([][]byte{Signature(), segmentStart(c.end - c.body), c.describe(duration, cuesAt)}, nil), 0)
	return err
}

// Signature is how every WebM file of ours begins.
func Signature() []byte {
	header := element.EBMLHeader{
		EBMLVersion: 1, EBMLReadVersion: 1, EBMLMaxIDLength: 4, EBMLMaxSizeLength: 8, DocType: "webm", DocTypeVersion: 2, DocTypeReadVersion: 2,
	}
	return marshal(&struct{ EBML element.EBMLHeader }{header})
}

// segmentStart is written here since the library would need the whole segment in memory to tell its size.
func segmentStart(size int64) []byte {
	return binary.BigEndian.AppendUint64(bytes.Clone(ebml.ElementSegment.Bytes()), 1<<56|uint64(size))
}

// describe returns what precedes the clusters. Its length does not depend on its arguments.
func (c *container) describe(duration time.Duration, cuesAt int64) []byte {
	var head struct {
		SeekHead struct {
			Seek struct {
				SeekID       []byte
				SeekPosition uint64 `ebml:",size=8"`
			}
		}
		Info struct {
			TimecodeScale         uint64
			MuxingApp, WritingApp string
			Duration              float64
		}
		Tracks element.Tracks
	}
	head.SeekHead.Seek.SeekID, head.SeekHead.Seek.SeekPosition = ebml.ElementCues.Bytes(), uint64(cuesAt)
	head.Info.TimecodeScale, head.Info.Duration = uint64(time.Millisecond), float64(duration.Milliseconds())
	head.Info.MuxingApp, head.Info.WritingApp = "ebml-go", "screenrelay"
	head.Tracks.TrackEntry = []element.TrackEntry{{
		TrackNumber: track, TrackUID: track, TrackType: 1, CodecID: "V_VP8", DefaultDuration: uint64(c.frame),
		Video: &element.Video{PixelWidth: uint64(c.size.X), PixelHeight: uint64(c.size.Y)},
	}}
	return marshal(&head)
}

func marshal(elements any) []byte {
	var out bytes.Buffer
	_ = ebml.Marshal(elements, &out) // these types always encode
	return out.Bytes()
}
