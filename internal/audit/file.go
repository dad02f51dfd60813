package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
)

const (
	// maxText is as much as the relay lets a reason have. Another program's may be longer.
	maxText = 2000
	// tailBytes holds a line whose texts are all at their longest and all escaped.
	tailBytes = 64 << 10
)

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxText)], "") }

// appendEntries opens the file anew each time, so that it can be rotated.
func appendEntries(path string, entries []entry) error {
	if len(entries) == 0 {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	if end := tail(file, 1); len(end) == 1 && end[0] != '\n' {
		lines.WriteByte('\n') // a full disk tore the last line
	}
	for _, e := range entries {
		err = errors.Join(err, json.NewEncoder(&lines).Encode(e))
	}
	_, writeErr := lines.WriteTo(file)
	return errors.Join(err, writeErr, file.Close())
}

// lastEntry returns the last whole line, or nothing.
func lastEntry(path string) entry {
	file, err := os.Open(path)
	if err != nil {
		return entry{}
	}
	defer file.Close()
	for _, line := range slices.Backward(bytes.Split(tail(file, tailBytes), []byte("\n"))) {
		if e := (entry{}); json.Unmarshal(line, &e) == nil {
			return e
		}
	}
	return entry{}
}

func tail(file *os.File, most int64) []byte {
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	end := make([]byte, min(most, info.Size()))
	n, _ := file.ReadAt(end, info.Size()-int64(len(end))) // what could be read will do
	return end[:n]
}
