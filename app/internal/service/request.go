package service

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/client"
)

const maxKey = 255 // bytes

// plan turns a request into the record of its screen.
func plan(cfg config.Config, request client.NewScreen, now time.Time) (r record, err error) {
	template, found := cfg.Template(cmp.Or(request.Template, config.DefaultTemplate))
	if !found {
		return r, refuse(http.StatusBadRequest, "no_such_template", "the settings file has no template %.64q; the templates are %q", request.Template, templateNames(cfg))
	}
	if err := override(&template, request); err != nil {
		return r, err
	}
	name := cmp.Or(request.Name, strings.ToLower(rand.Text()[:16]))
	r = record{Settings: template.For(name), Browser: template.Browser, Phase: starting}
	r.Creation = client.Creation{Template: template.Name, Profile: request.Profile, CreatedAt: client.TimeOf(now)}
	if template.TTL > 0 {
		r.ExpiresAt = client.TimeOf(now.Add(template.TTL))
	}
	if request.IdempotencyKey != "" {
		body, _ := json.Marshal(request) // strings and booleans always encode
		r.Key, r.Request = digest(request.IdempotencyKey), digest(string(body))
	}
	return r, nil
}

// override puts what a request says in the place of what its template does.
func override(t *config.Template, request client.NewScreen) (err error) {
	if len(request.IdempotencyKey) > maxKey {
		return badRequest("Idempotency-Key is longer than %d bytes", maxKey)
	}
	for kind, name := range map[string]string{"screen": request.Name, "profile": request.Profile} {
		if err := config.CheckName(kind, name); name != "" && err != nil {
			return badRequest("%v", err)
		}
	}
	if t.Source != "" && request.Geometry+request.Profile != "" {
		return badRequest("the template %s has a source, which decides its own geometry and profile", t.Name)
	}
	if request.Geometry != "" {
		if t.Geometry, err = config.ParseGeometry(request.Geometry); err != nil {
			return badRequest("geometry: %.200v", err)
		}
	}
	if request.TTL != "" {
		if t.TTL, err = config.ParseTTL(request.TTL); err != nil {
			return badRequest("ttl: %.200v", err)
		}
	}
	t.Browser, t.Recording.On = *cmp.Or(request.Browser, &t.Browser), *cmp.Or(request.Record, &t.Recording.On)
	return nil
}

func templateNames(cfg config.Config) []string {
	names := []string{config.DefaultTemplate}
	for _, t := range cfg.Templates {
		names = append(names, t.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
