package journal

import (
	"bytes"
	"encoding/json"
	"iter"
	"reflect"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/client"
)

// maxText is as much as the relay lets a reason have. Another program's, a page's or the bot's text may be longer.
const maxText = 2000

// A Mark is what can be told of an event without decoding it.
type Mark struct {
	Seq  uint64
	Time time.Time
	Type client.EventType
}

// An entry is an event as it is stored: a line of JSON, which begins with its Mark.
type entry struct {
	Mark
	line []byte
}

func entryOf(e client.Event) entry {
	line, _ := json.Marshal(e) // strings, numbers and times of our own always encode
	return entry{Mark{e.Seq, e.Time.Time, e.Type}, append(line, '\n')}
}

// boundTexts covers every text, so that a new field cannot be forgotten.
func boundTexts(e *client.Event) {
	for _, fields := range []reflect.Value{reflect.ValueOf(e).Elem(), reflect.ValueOf(&e.Answer).Elem()} {
		for i := range fields.NumField() {
			if field := fields.Field(i); field.Kind() == reflect.String {
				field.SetString(strings.ToValidUTF8(field.String()[:min(field.Len(), maxText)], ""))
			}
		}
	}
}

// countUpTo returns how many of the entries, which are in order, are numbered seq or below.
func countUpTo(entries []entry, seq uint64) int {
	return sort.Search(len(entries), func(i int) bool { return entries[i].Seq > seq })
}

// entriesIn yields the entries of a file's content, and skips what a full disk or a power cut has torn.
func entriesIn(content []byte) iter.Seq[entry] {
	if bytes.IndexByte(content, 0) >= 0 { // blocks that the power cut came before
		content = bytes.ReplaceAll(content, []byte{0}, []byte{'\n'})
	}
	return func(yield func(entry) bool) {
		for line := range bytes.Lines(content) {
			if mark, whole := markOf(line); whole && !yield(entry{mark, line}) {
				return
			}
		}
	}
}

// markOf reads a line's first three fields, many times as fast as a decoder would.
func markOf(line []byte) (m Mark, whole bool) {
	rest, begins := bytes.CutPrefix(line, []byte(`{"seq":`))
	if !begins || !bytes.HasSuffix(bytes.TrimSpace(line), []byte("}")) {
		return m, false
	}
	seq, rest, _ := bytes.Cut(rest, []byte(`,"time":"`))
	at, rest, _ := bytes.Cut(rest, []byte(`","type":"`))
	kind, _, found := bytes.Cut(rest, []byte(`"`))
	number, err := strconv.ParseUint(string(seq), 10, 63)
	m.Seq, m.Type = number, client.EventType(kind)
	return m, found && err == nil && m.Time.UnmarshalText(at) == nil
}
