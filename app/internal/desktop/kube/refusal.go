package kube

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// ErrFull begins the error of a pod for which there is no room now. Nothing is left of that pod.
var ErrFull = errors.New("the cluster has no room for the screen")

// A refusal is an answer of the API server's other than success.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string {
	text := "the Kubernetes API server answers: " + r.message
	switch {
	case r.status == http.StatusUnauthorized:
		return text + "; it does not accept the token of the relay's service account"
	case r.status == http.StatusForbidden && strings.Contains(r.message, " cannot "):
		return text + "; check the pod file's metadata.namespace, and that the relay has the Role in deploy/kubernetes-screens.yaml there"
	}
	return text
}

func refusalOf(r reply) error {
	var status struct{ Message string }
	_ = json.Unmarshal(r.body, &status) // a proxy's answer has none
	if r.status == http.StatusForbidden && strings.Contains(status.Message, "exceeded quota") {
		return fmt.Errorf("%w: %s", ErrFull, status.Message)
	}
	return refusal{r.status, cmp.Or(status.Message, http.StatusText(r.status))}
}

func hasStatus(err error, status int) bool {
	refused, _ := errors.AsType[refusal](err)
	return refused.status == status
}
