package kube

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/internal/atomicfile"
)

// claimFile is all that the relay's own directory of a saved profile holds. It is written before the claim is made.
const claimFile = "claim.json"

type claimNote struct {
	Namespace string `json:"namespace"`
	Claim     string `json:"claim"`
}

// ensureClaim returns the name of the claim that holds the screen's saved profile, or "" if it has none.
func (s Screen) ensureClaim(ctx context.Context, claims collection, m manifest) (string, error) {
	if s.Profile.Name == "" {
		return "", nil
	}
	var n claimNote
	path := filepath.Join(s.Profile.Dir, claimFile)
	if err := readJSON(path, &n); err != nil {
		return "", err
	}
	if n.Claim != "" && n.Namespace != claims.namespace {
		return "", fmt.Errorf("the profile %s is kept in the namespace %s, and %s has %s; choose another template or profile", s.Profile.Name, n.Namespace, s.PodFile, claims.namespace)
	}
	// Making one that exists is no way to ask: a quota that is used up refuses that too.
	if n.Claim != "" {
		if err := claims.find(ctx, n.Claim); !hasStatus(err, http.StatusNotFound) {
			return n.Claim, err
		}
	}
	n = claimNote{claims.namespace, objectName("profile", s.Profile.Name, rand.Text())}
	if err := atomicfile.ReplaceJSON(path, n); err != nil {
		return "", err
	}
	err := claims.create(ctx, m.claimFor(n.Claim, map[string]string{instanceLabel: s.Instance, profileLabel: s.Profile.Name}), nil)
	if errors.Is(err, ErrFull) || hasStatus(err, http.StatusForbidden) { // so surely there is none to erase
		return "", errors.Join(err, os.Remove(path))
	}
	return n.Claim, err
}

// EraseProfile deletes the claim of a saved profile, if it has one. The cluster removes that once no pod uses it.
func EraseProfile(ctx context.Context, profile config.SavedProfile) error {
	var n claimNote
	path := filepath.Join(profile.Dir, claimFile)
	if err := readJSON(path, &n); err != nil || n.Claim == "" {
		return err
	}
	cluster, err := OwnCluster()
	if err != nil {
		return err
	}
	if err := cluster.claims(n.Namespace).remove(ctx, n.Claim); err != nil {
		return err
	}
	return os.Remove(path)
}
