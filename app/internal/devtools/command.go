// Package devtools shares one connection to Chromium's DevTools protocol among several clients, and knows at all times
// which of their commands can still take effect. A [Hub] runs beside the browser; the relay reaches it with [Open],
// [Settle] and [Follow].
package devtools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"
)

const (
	// MaxCommand is in bytes. Chromium quits on a message of 100 MiB.
	MaxCommand = 99 << 20
	// maxDepth is under Chromium's limit of 300, beyond which it answers without the command's id.
	maxDepth = 290
	// maxWrapping bounds the work on commands within commands. Real clients go as deep as a page's frames.
	maxWrapping = 8

	wrapMethod = "Target.sendMessageToTarget"
)

var (
	methodName = regexp.MustCompile(`^\w+\.\w+$`)
	plainName  = regexp.MustCompile(`^[\w-]*$`)
)

// Command is a message to the browser. Go and Chromium read odd JSON differently, so whoever judges a Command passes
// on its Encode, and never the bytes that it came from.
type Command struct {
	ID      int64
	Session string
	Method  string
	Params  map[string]json.RawMessage
	// Wrapped is the command that a Target.sendMessageToTarget carries, in place of its parameter "message".
	Wrapped *Command
}

// ParseCommand accepts only strict JSON that has one possible reading.
func ParseCommand(message []byte) (*Command, error) { return parseCommand(message, 0) }

func parseCommand(message []byte, wrapping int) (*Command, error) {
	if !utf8.Valid(message) {
		return nil, errors.New("it is not UTF-8")
	}
	var fields map[string]json.RawMessage // a struct would match names in any case
	if err := json.Unmarshal(message, &fields); err != nil {
		return nil, fmt.Errorf("it is no JSON object: %w", err)
	}
	if err := checkValue(json.NewDecoder(bytes.NewReader(message)), 0); err != nil {
		return nil, err
	}
	c := &Command{}
	var id *int64
	known := map[string]any{"id": &id, "sessionId": &c.Session, "method": &c.Method, "params": &c.Params}
	for name, value := range fields {
		if known[name] == nil {
			return nil, fmt.Errorf("it has the unknown field %+q", name)
		}
		if json.Unmarshal(value, known[name]) != nil {
			return nil, fmt.Errorf("its %s has the wrong type", name)
		}
	}
	switch {
	case id == nil:
		return nil, errors.New("it has no id")
	case !methodName.MatchString(c.Method):
		return nil, fmt.Errorf("its method %+q is not of the form Domain.name", c.Method)
	case !plainName.MatchString(c.Session):
		return nil, errors.New("its sessionId is not one that the browser gave")
	}
	c.ID = *id
	if c.Method == wrapMethod {
		return c, c.unwrap(wrapping)
	}
	return c, nil
}

func (c *Command) unwrap(wrapping int) (err error) {
	if wrapping == maxWrapping {
		return fmt.Errorf("it is wrapped more than %d times", maxWrapping)
	}
	if c.Wrapped, err = parseCommand([]byte(c.Text("message")), wrapping+1); err != nil && wrapping == 0 {
		return fmt.Errorf("in its message, %w", err)
	}
	delete(c.Params, "message")
	return err
}

// checkValue reads one value, and refuses repeated names, and the depths and numbers that Chromium cannot parse.
func checkValue(in *json.Decoder, depth int) error {
	opening, err := in.Token()
	if _, nests := opening.(json.Delim); !nests {
		return err
	}
	if depth == maxDepth {
		return fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	for seen := map[json.Token]bool{}; in.More(); {
		if opening == json.Delim('{') {
			name, _ := in.Token() // the syntax has been checked
			if seen[name] {
				return fmt.Errorf("it has the field %+q twice", name)
			}
			seen[name] = true
		}
		if err := checkValue(in, depth+1); err != nil {
			return err
		}
	}
	_, err = in.Token()
	return err
}

// Innermost returns the command that c comes to, without any wrapping.
func (c *Command) Innermost() *Command {
	for c.Wrapped != nil {
		c = c.Wrapped
	}
	return c
}

// Text returns a parameter that is a string, or "".
func (c *Command) Text(name string) (text string) {
	_ = json.Unmarshal(c.Params[name], &text)
	return text
}

func (c *Command) isSet(name string) bool { return string(c.Params[name]) == "true" }

func (c *Command) set(name string, value any) {
	if c.Params == nil {
		c.Params = map[string]json.RawMessage{}
	}
	c.Params[name] = encode(value)
}

// NewCommand returns a command with parameters that JSON can encode.
func NewCommand(method string, params map[string]any) *Command {
	c := &Command{Method: method}
	for name, value := range params {
		c.set(name, value)
	}
	return c
}

// Encode writes the command afresh. The parameters' values stay as they were written, since Go would replace the
// half surrogate pairs that JavaScript's strings may hold.
func (c *Command) Encode() []byte {
	text := fmt.Appendf(nil, `{"id":%d,"method":"%s","params":{`, c.ID, c.Method)
	for _, name := range slices.Sorted(maps.Keys(c.Params)) {
		text = fmt.Appendf(text, "%s:%s,", encode(name), c.Params[name])
	}
	if c.Wrapped != nil {
		text = fmt.Appendf(text, `"message":%s`, encode(string(c.Wrapped.Encode())))
	}
	return closeMessage(append(bytes.TrimSuffix(text, []byte(",")), '}'), c.Session)
}

func closeMessage(text []byte, session string) []byte {
	if session != "" {
		text = fmt.Appendf(text, `,"sessionId":"%s"`, session)
	}
	return append(text, '}')
}

func encode(value any) []byte {
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	out.SetEscapeHTML(false)
	_ = out.Encode(value) // only this program's own plain values come here
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}
