package rig_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestSiteEndsRequestsThatStillWait(t *testing.T) {
	scope := rig.NewScope(t)
	url := rig.StartSite(scope, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	waiting, err := http.Get(url)
	rig.Check(t, err)
	defer waiting.Body.Close()
	var closed atomic.Bool
	go func() { scope.Close(); closed.Store(true) }()
	rig.Eventually(t, "the site to close", closed.Load)
}
