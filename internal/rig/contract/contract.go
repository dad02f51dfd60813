// Package contract holds HTTP calls to the relay's OpenAPI document. It is stricter than the document in one way: an answer
// may have no field that its schema lacks.
package contract

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// A Contract is one document, and the record of which of its operations have succeeded.
type Contract struct {
	schemas    schemas
	queryKeys  []string // the parameters that stand for a token
	paths      *http.ServeMux
	operations map[string]*operation // by pattern in paths

	succeeded sync.Map // of operations' ids
}

type operation struct {
	OperationID string
	Parameters  []parameter
	RequestBody *struct {
		Required bool
		Content  map[string]media
	}
	Responses map[string]struct {
		Headers map[string]parameter
		Content map[string]media
	}
}

type parameter struct {
	Name, In string
	Required bool
	Schema   json.RawMessage
}

type media struct {
	Schema json.RawMessage
	Events map[string]json.RawMessage `json:"x-events"`
}

// Read takes the document as the relay serves it.
func Read(text []byte) (*Contract, error) {
	var document struct {
		Paths      map[string]map[string]*operation
		Components struct {
			Schemas         map[string]json.RawMessage
			SecuritySchemes map[string]parameter
		}
	}
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	c := &Contract{schemas: schemas{named: document.Components.Schemas}, paths: http.NewServeMux(), operations: map[string]*operation{}}
	for _, scheme := range document.Components.SecuritySchemes {
		if scheme.In == "query" {
			c.queryKeys = append(c.queryKeys, scheme.Name)
		}
	}
	for path, operations := range document.Paths {
		if strings.HasSuffix(path, "/") {
			path += "{$}"
		}
		for method, o := range operations {
			pattern := strings.ToUpper(method) + " " + path
			c.paths.Handle(pattern, http.NotFoundHandler())
			c.operations[pattern] = o
		}
	}
	return c, nil
}

// operationOf returns nil for a request that the document does not describe. It overlooks a final slash.
func (c *Contract) operationOf(request *http.Request) *operation {
	_, pattern := c.paths.Handler(request)
	if pattern == "" {
		trimmed := request.Clone(request.Context())
		trimmed.URL.Path = strings.TrimSuffix(request.URL.Path, "/")
		_, pattern = c.paths.Handler(trimmed)
	}
	return c.operations[pattern]
}

// Unseen returns the ids of the operations that no call has succeeded at.
func (c *Contract) Unseen() (ids []string) {
	for o := range maps.Values(c.operations) {
		if _, seen := c.succeeded.Load(o.OperationID); !seen {
			ids = append(ids, o.OperationID)
		}
	}
	slices.Sort(ids)
	return ids
}
