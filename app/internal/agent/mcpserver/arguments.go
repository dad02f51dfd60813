package mcpserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/google/jsonschema-go/jsonschema"
)

// arguments are what one tool takes.
type arguments struct {
	published *jsonschema.Schema   // for the model
	enforced  *jsonschema.Resolved // the same, but it refuses unknown names
}

// A narrower is a request that says more of its schema than tags can.
type narrower interface{ narrow(*jsonschema.Schema) }

// argumentsOf panics for a fault of the type, which any test finds.
func argumentsOf[In any]() arguments {
	inferred, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err)
	}
	if in, ok := any(new(In)).(narrower); ok {
		in.narrow(inferred)
	}
	closed := plain(inferred)
	closed.AdditionalProperties = inferred.AdditionalProperties
	enforced, err := closed.Resolve(nil)
	if err != nil {
		panic(err)
	}
	return arguments{plain(inferred), enforced}
}

// plain keeps the keywords that every vendor's API takes. Gemini's refuses a whole request for a list of types or for
// additionalProperties, and OpenAI's for an object without properties.
func plain(full *jsonschema.Schema) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: full.Type, Description: full.Description, Enum: full.Enum, Required: full.Required, PropertyOrder: full.PropertyOrder}
	for _, kind := range full.Types {
		if kind != "null" {
			s.Type = kind
		}
	}
	switch s.Type {
	case "array":
		s.Items = plain(full.Items)
	case "object":
		s.Properties = map[string]*jsonschema.Schema{}
		for name, property := range full.Properties {
			s.Properties[name] = plain(property)
		}
	}
	return s
}

// decode takes a null as an argument left out, which a model in OpenAI's strict mode cannot say otherwise.
func (a arguments) decode(sent json.RawMessage, into any) error {
	var given map[string]any
	if len(sent) > 0 && json.Unmarshal(sent, &given) != nil {
		return errors.New("the arguments must be a JSON object")
	}
	maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil })
	if err := a.enforced.Validate(given); err != nil {
		return fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	text, _ := json.Marshal(given) // which also turns a model's 3.0 into an integer
	return json.Unmarshal(text, into)
}
