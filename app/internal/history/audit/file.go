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
	// maxFileSize bounds each of the log's two files. It is some 20,000 takeovers.
	maxFileSize = 8 << 20
)

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxText)], "") }

// appendEntries opens the file anew each time, so that it can be rotated.
func appendEntries(path string, entries []entry) error {
	if len(entries) == 0 {
		return nil
	}
	var lines bytes.Buffer
	var err error
	for _, e := range entries {
		err = errors.Join(err, json.NewEncoder(&lines).Encode(e))
	}
	return errors.Join(err, makeRoom(path, lines.Len()), appendLines(path, lines.Bytes()))
}

// previous names the file of older entries. It is not audit.jsonl.1, which may be logrotate's.
func previous(path string) string { return strings.TrimSuffix(path, ".jsonl") + ".previous.jsonl" }

// makeRoom sets a full file aside, whole, in place of the one before it.
func makeRoom(path string, size int) error {
	if info, err := os.Stat(path); err == nil && info.Size()+int64(size) >= maxFileSize {
		return os.Rename(path, previous(path))
	}
	return nil
}

func appendLines(path string, lines []byte) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if end := tail(file, 1); len(end) == 1 && end[0] != '\n' {
		lines = append([]byte{'\n'}, lines...) // a full disk tore the last line
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

// lastEntry returns the log's last whole line, or nothing.
func lastEntry(path string) entry {
	if e := lastEntryIn(path); e.Event != "" {
		return e
	}
	return lastEntryIn(previous(path))
}

func lastEntryIn(path string) entry {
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
