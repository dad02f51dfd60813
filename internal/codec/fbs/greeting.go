package fbs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
)

// version33 is the version that every player knows. In it the server alone picks the security.
const version33 = "RFB 003.003\n"

// nativeFormat is rfb.NativeFormat on the wire (RFC 6143 §7.4), without its padding.
var nativeFormat = []byte{32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 16, 8, 0}

// Greeting returns a recording's first block: a handshake with security None.
func Greeting(size image.Point, title string) []byte {
	out := binary.BigEndian.AppendUint32([]byte(version33), 1)
	out = binary.BigEndian.AppendUint16(out, uint16(size.X))
	out = binary.BigEndian.AppendUint16(out, uint16(size.Y))
	out = append(append(out, nativeFormat...), 0, 0, 0)
	return append(binary.BigEndian.AppendUint32(out, uint32(len(title))), title...)
}

// checkFormat refuses a handshake with another pixel format, since a recording cannot be asked to change it.
func checkFormat(handshake []byte) error {
	if !bytes.Contains(handshake, nativeFormat) {
		return errors.New("its pixel format is not supported: only 32-bit little-endian RGB of depth 24 is")
	}
	return nil
}
