// Package logfile keeps JSON lines in two files of bounded size: the one that grows, and the one before it.
package logfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
)

// maxSize bounds each of the two files. It is some 20,000 takeovers.
const maxSize = 8 << 20

// tailSize holds a line whose texts are all at their longest and all escaped.
const tailSize = 64 << 10

// A Log is the path of the file that grows, which ends in .jsonl. Each line is a T.
type Log[T any] string

// Paths returns the older file and then the newer. The older is not NAME.jsonl.1, which may be logrotate's.
func (l Log[T]) Paths() [2]string {
	return [2]string{strings.TrimSuffix(string(l), ".jsonl") + ".previous.jsonl", string(l)}
}

// Append opens the file anew each time, so that it can be rotated.
func (l Log[T]) Append(entries ...T) error {
	var lines bytes.Buffer
	for _, entry := range entries {
		if err := json.NewEncoder(&lines).Encode(entry); err != nil {
			return err
		}
	}
	return errors.Join(l.makeRoom(lines.Len()), AppendLines(string(l), lines.Bytes()))
}

// makeRoom sets a full file aside, whole, in place of the one before it.
func (l Log[T]) makeRoom(size int) error {
	if info, err := os.Stat(string(l)); err == nil && info.Size()+int64(size) >= maxSize {
		return os.Rename(string(l), l.Paths()[0])
	}
	return nil
}

// AppendLines adds whole lines to a file, on a line of their own even if its last one is torn.
func AppendLines(path string, lines []byte) error {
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

// Tail returns the last few whole entries, oldest first.
func (l Log[T]) Tail() (entries []T) {
	paths := l.Paths()
	for _, path := range slices.Backward(paths[:]) {
		if entries = tailOf[T](path); len(entries) > 0 {
			break
		}
	}
	return entries
}

func tailOf[T any](path string) (entries []T) {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	for line := range bytes.Lines(tail(file, tailSize)) {
		if entry := new(T); json.Unmarshal(line, entry) == nil {
			entries = append(entries, *entry)
		}
	}
	return entries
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
