package dialect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/screenrelay/screenrelay/client"
)

// A translation is a Call in the making. Its first error sticks, so translators need not check for one.
type translation struct {
	screen Screen
	call   Call
	err    error
}

func (t *translation) do(actions ...client.Action) {
	t.call.Actions = append(t.call.Actions, actions...)
}

func (t *translation) fail(format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
}

// A reader hands out the fields of one JSON object, each once.
type reader struct {
	*translation
	unread map[string]json.RawMessage
}

// within reads an object, in which null is the same as absent. It refuses a field that read has left, since a model
// would believe it heeded.
func (r *reader) within(what string, object json.RawMessage, read func(*reader)) {
	inner := &reader{translation: r.translation}
	if r.err != nil || (object != nil && json.Unmarshal(object, &inner.unread) != nil) {
		r.fail("%s must be a JSON object", what)
		return
	}
	maps.DeleteFunc(inner.unread, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	if read(inner); len(inner.unread) > 0 {
		r.fail("%.40q is not one of its fields", slices.Min(slices.Collect(maps.Keys(inner.unread))))
	}
}

func (r *reader) has(field string) bool { return r.unread[field] != nil }

// skip passes over fields that ask for nothing.
func (r *reader) skip(fields ...string) {
	for _, field := range fields {
		delete(r.unread, field)
	}
}

// raw returns the first that is given of a field's spellings, or nil.
func (r *reader) raw(spellings ...string) json.RawMessage {
	if i := slices.IndexFunc(spellings, r.has); i >= 0 {
		defer r.skip(spellings[i])
		return r.unread[spellings[i]]
	}
	return nil
}

func optional[T any](r *reader, field string, fallback T) (value T) {
	if !r.has(field) {
		return fallback
	}
	r.decode(field, r.raw(field), &value)
	return value
}

func needed[T any](r *reader, field string) (value T) {
	if !r.has(field) {
		r.fail("%s is missing", field)
	}
	return optional(r, field, value)
}

func (r *reader) decode(field string, value json.RawMessage, into any) {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		kind, _, _ := strings.Cut(wrong.Value, " ") // a number comes with its digits
		r.fail("%s cannot be a JSON %s", strings.Trim(field+"."+wrong.Field, "."), kind)
	} else if err != nil {
		r.fail("%s", strings.TrimPrefix(err.Error(), "json: "))
	}
}

// inRange returns a field's value, which must be from 0 to most.
func (r *reader) inRange(field string, value, most float64) float64 {
	if value < 0 || value > most {
		r.fail("%s is %g, and must be 0 to %g", field, value, most)
	}
	return value
}
