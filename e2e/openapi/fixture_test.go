// Package openapi_test uses the real binary through its OpenAPI document: with the Go client, and with a generated one.
package openapi_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/contract"
)

// startRelay starts one with a settings file, and returns the document that it serves.
func startRelay(t *testing.T, settings string) (*rig.Relay, *contract.Contract) {
	file := filepath.Join(t.TempDir(), "config.yaml")
	rig.Check(t, os.WriteFile(file, []byte(settings), 0o600))
	relay := rig.StartRelay(t, "--config", file)
	documented, err := contract.Read(relay.Get("/api/v1/openapi.json", ""))
	rig.Check(t, err)
	return relay, documented
}
