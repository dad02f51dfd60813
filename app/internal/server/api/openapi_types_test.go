package api_test

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/relay/activity"
)

type schema struct {
	Ref                  string `json:"$ref"`
	Type                 any    // a name, or that and null
	Properties           map[string]*schema
	Required, Enum       []string
	Items                *schema
	AdditionalProperties *bool
}

// bodies are the types of whole requests, answers and events. The other schemas are reached from theirs.
var bodies = map[string]any{
	"Error": client.Error{}, "Health": client.Health{}, "InstallLog": client.InstallLog{}, "BrowserVersion": client.BrowserVersion{},
	"NewScreen": client.NewScreen{}, "Deletion": client.Deletion{}, "State": client.State{}, "Profiles": client.Profiles{},
	"StateEvent": client.StateEvent{}, "ActivityEvent": client.ActivityEvent{}, "GoneEvent": client.GoneEvent{}, "HeartbeatEvent": client.HeartbeatEvent{},
	"NewToken": client.NewToken{}, "Renewal": client.Renewal{}, "IssuedToken": client.IssuedToken{}, "Tokens": client.Tokens{},
	"Identity": client.Identity{}, "Caller": client.Caller{}, "Ticket": client.Ticket{}, "ResumeToken": client.ResumeToken{},
	"Extend": client.Extend{}, "Extension": client.Extension{}, "Recordings": client.RecordingList{}, "Timeline": client.Timeline{},
	"Takeover": client.Takeover{}, "Handback": client.Handback{}, "Override": client.Override{},
	"HelpRequest": client.HelpRequest{}, "HelpWait": client.HelpWait{}, "HelpResult": client.HelpResult{},
	"Batch": client.Batch{}, "VendorBatch": client.VendorBatch{}, "Outcome": client.Outcome{},
	"Wait": client.Wait{}, "WaitOutcome": activity.Outcome{}, "Changes": activity.Changes{},
	"Analytics": client.Analytics{}, "History": client.History{}, "Folder": client.Folder{}, "FileChange": client.FileChange{},
}

// Real answers show only the fields that some test gives a value.
func TestTheDocumentsSchemasAreTheClientsTypes(t *testing.T) {
	c := comparison{t, readDocument(t).Components.Schemas, map[string]bool{}}
	for name, body := range bodies {
		c.compare(name, &schema{Ref: name}, reflect.TypeOf(body))
	}
	sameWords(t, "the schemas", slices.Collect(maps.Keys(c.named)), slices.Collect(maps.Keys(c.reached)))
	sameWords(t, "the actions", c.named["Action"].Properties["action"].Enum, agent.Verbs())
	sameWords(t, "the events", c.named["Event"].Properties["type"].Enum, client.EventTypes())
	sameWords(t, "the roles", c.named["Role"].Enum, strings.Fields(admitted["GET /api/v1/me"]))
}

type comparison struct {
	*testing.T
	named   map[string]*schema
	reached map[string]bool
}

func (c comparison) compare(where string, s *schema, goType reflect.Type) {
	if name := path.Base(s.Ref); s.Ref != "" {
		if c.reached[name], s = true, c.named[name]; s == nil {
			return
		}
	}
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	described := s.Type
	if nullable, ok := described.([]any); ok {
		described = nullable[0]
	}
	switch actual := jsonType(goType); {
	case described != actual:
		c.Errorf("%s is of the type %s, but the document says %v", where, actual, described)
	case actual == "array":
		c.compare(where+"[]", s.Items, goType.Elem())
	case goType.Kind() == reflect.Struct && actual == "object":
		c.compareFields(where, s, goType)
	}
}

func (c comparison) compareFields(where string, s *schema, goType reflect.Type) {
	var names, always []string
	for _, field := range reflect.VisibleFields(goType) {
		name, omitted, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		names = append(names, name)
		if behindPointer := len(field.Index) > 1 && goType.Field(field.Index[0]).Type.Kind() == reflect.Pointer; omitted == "" && !behindPointer {
			always = append(always, name)
		}
		if property := s.Properties[name]; property != nil {
			c.compare(where+"."+name, property, field.Type)
		}
	}
	sameWords(c.T, "the fields of "+where, slices.Collect(maps.Keys(s.Properties)), names)
	if isAnswer := s.AdditionalProperties == nil; isAnswer {
		sameWords(c.T, "the required fields of "+where, s.Required, always)
	}
}

func jsonType(goType reflect.Type) string {
	switch goType {
	case reflect.TypeFor[time.Time](), reflect.TypeFor[client.Time](), reflect.TypeFor[[]byte]():
		return "string"
	case reflect.TypeFor[json.RawMessage]():
		return "object"
	}
	return map[reflect.Kind]string{
		reflect.Struct: "object", reflect.Slice: "array", reflect.String: "string", reflect.Bool: "boolean",
		reflect.Int: "integer", reflect.Int64: "integer", reflect.Uint64: "integer", reflect.Float64: "number",
	}[goType.Kind()]
}
