// Package openapi puts the API's OpenAPI document together, from the YAML beside it and the roles of the routes.
package openapi

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed *.yaml
var sources embed.FS

type object = map[string]any

type document struct {
	OpenAPI    string                           `json:"openapi"`
	Info       object                           `json:"info"`
	Servers    []object                         `json:"servers"`
	Tags       []object                         `json:"tags"`
	Paths      map[string]map[string]*operation `json:"paths"`
	Components object                           `json:"components"`
	Shared     any                              `json:"-"`
}

type operation struct {
	ID          string                `json:"operationId" yaml:"operationId"`
	Tags        []string              `json:"tags"`
	Summary     string                `json:"summary"`
	Description string                `json:"description"`
	Security    []map[string][]string `json:"security"`
	Parameters  []object              `json:"parameters,omitempty"`
	Body        *body                 `json:"requestBody,omitempty" yaml:"requestBody"`
	Responses   object                `json:"responses"`
	Errors      []string              `json:"-" yaml:"x-errors"`
}

type body struct {
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
	Content     object `json:"content"`
}

// Document returns the document as JSON. rolesOf gives the roles that may call an operation, and none if it needs no token.
func Document(rolesOf func(method, path string) []string) ([]byte, error) {
	var (
		d       document
		schemas object
		all     codes
	)
	if err := errors.Join(read("openapi.yaml", &d), read("schemas.yaml", &schemas), read("codes.yaml", &all)); err != nil {
		return nil, err
	}
	schemas["ErrorCode"] = object{"type": "string", "enum": all.names(), "description": all.meanings()}
	d.Components["schemas"] = schemas
	for path, operations := range d.Paths {
		for method, o := range operations {
			method = strings.ToUpper(method)
			roles := rolesOf(method, path)
			if err := errors.Join(all.check(o.Errors), o.admit(roles)); err != nil {
				return nil, fmt.Errorf("%s %s: %w", method, path, err)
			}
			all.matching(o.traits(method, path, roles)).addTo(o.Responses)
		}
	}
	return json.Marshal(d)
}

func read(name string, into any) error {
	text, _ := sources.ReadFile(name) // without it, decoding fails
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// admit says who may call, to programs and to people. Each role is a requirement of its own, since a caller needs all that one lists.
func (o *operation) admit(roles []string) error {
	ways := o.Security
	if ways == nil {
		ways = []map[string][]string{{"bearer": nil}}
	}
	if (len(ways) == 0) != (len(roles) == 0) {
		return fmt.Errorf("its security is %v, but the roles of its route are %v", ways, roles)
	}
	o.Security = []map[string][]string{}
	for _, way := range ways {
		for scheme := range way {
			for _, role := range roles {
				o.Security = append(o.Security, map[string][]string{scheme: {role}})
			}
		}
	}
	who := "It needs no token."
	if len(roles) > 0 {
		who = "Roles: `" + strings.Join(roles, "`, `") + "`."
	}
	o.Description = strings.TrimSpace(o.Description + "\n\n" + who)
	return nil
}

// traits decide which errors an operation can answer. codes.yaml explains them.
func (o *operation) traits(method, path string, roles []string) []string {
	traits := append(o.Errors, roles...)
	onScreen := strings.Contains(path, "{screen}")
	for trait, has := range map[string]bool{
		"token":  len(roles) > 0,
		"screen": onScreen,
		"change": onScreen && method != http.MethodGet,
		"body":   o.Body != nil && o.Body.Content["application/json"] != nil,
	} {
		if has {
			traits = append(traits, trait)
		}
	}
	return traits
}
