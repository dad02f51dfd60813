package contract

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// schemas validate JSON. Each is compiled when it is first needed, with only those that it refers to.
type schemas struct {
	named    map[string]json.RawMessage
	compiled sync.Map // by a schema's text
}

// forValidator makes references to other documents, which it loads on demand, and a pattern of a format, which it would ignore.
var forValidator = strings.NewReplacer(
	`"#/components/schemas/`, `"schema:///`,
	`"format":"date-time"`, `"pattern":"^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d:\\d\\d)$"`,
)

func parse(text json.RawMessage) (schema *jsonschema.Schema, err error) {
	err = json.Unmarshal([]byte(forValidator.Replace(string(text))), &schema)
	return schema, err
}

func (s *schemas) load(address *url.URL) (*jsonschema.Schema, error) {
	schema, err := parse(s.named[strings.TrimPrefix(address.Path, "/")])
	if err == nil && schema.Properties != nil {
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	return schema, err
}

func (s *schemas) compile(text json.RawMessage) (*jsonschema.Resolved, error) {
	compile, _ := s.compiled.LoadOrStore(string(text), sync.OnceValues(func() (*jsonschema.Resolved, error) {
		schema, err := parse(text)
		if err != nil {
			return nil, err
		}
		return schema.Resolve(&jsonschema.ResolveOptions{Loader: s.load})
	}))
	return compile.(func() (*jsonschema.Resolved, error))()
}

func (s *schemas) checkJSON(schema json.RawMessage, text []byte) error {
	compiled, err := s.compile(schema)
	if err != nil {
		return err
	}
	var value any
	if err = json.Unmarshal(text, &value); err == nil {
		err = compiled.Validate(value)
	}
	if err != nil {
		return fmt.Errorf("%.300s: %w", text, err)
	}
	return nil
}

// checkParameter checks the text of a header, or of a parameter in the query.
func (s *schemas) checkParameter(schema json.RawMessage, text string) error {
	compiled, err := s.compile(schema)
	if err != nil {
		return err
	}
	var value any = text
	switch compiled.Schema().Type {
	case "integer":
		value, err = strconv.Atoi(text)
	case "number":
		value, err = strconv.ParseFloat(text, 64)
	case "boolean":
		value, err = strconv.ParseBool(text)
	}
	if err != nil {
		return err
	}
	return compiled.Validate(value)
}
