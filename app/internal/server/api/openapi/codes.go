package openapi

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A code is one row of codes.yaml.
type code struct {
	Code, Means string
	Status      int
	With        []string // the traits of operations that can answer it
	Header      string   // that comes with it, if any
}

type codes []code

// matching returns those that are named among the traits, or come with one of them.
func (all codes) matching(traits []string) codes {
	return slices.DeleteFunc(slices.Clone(all), func(c code) bool {
		return !slices.ContainsFunc(traits, func(trait string) bool { return trait == c.Code || slices.Contains(c.With, trait) })
	})
}

func (all codes) check(traits []string) error {
	for _, trait := range traits {
		if len(all.matching([]string{trait})) == 0 {
			return fmt.Errorf("codes.yaml has no code or trait %q", trait)
		}
	}
	return nil
}

// addTo gives responses one for each status that it lacks.
func (all codes) addTo(responses object) {
	byStatus := map[string]codes{}
	for _, c := range all {
		status := strconv.Itoa(c.Status)
		byStatus[status] = append(byStatus[status], c)
	}
	for status, some := range byStatus {
		if responses[status] == nil {
			responses[status] = some.response()
		}
	}
}

// response narrows Error beside its $ref. Validators heed that, while generators mostly keep one type for all errors.
func (all codes) response() object {
	schema := object{"$ref": "#/components/schemas/Error", "properties": object{"code": object{"enum": all.names()}}}
	response, headers := object{"description": all.meanings(), "content": object{"application/json": object{"schema": schema}}}, object{}
	for _, c := range all {
		if c.Header != "" {
			headers[c.Header] = object{"$ref": "#/components/headers/" + c.Header}
			response["headers"] = headers
		}
	}
	return response
}

func (all codes) names() (names []string) {
	for _, c := range all {
		names = append(names, c.Code)
	}
	return names
}

func (all codes) meanings() string {
	var lines []string
	for _, c := range all {
		lines = append(lines, "- `"+c.Code+"`: "+c.Means)
	}
	return strings.Join(lines, "\n")
}
