package transports

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/internal/subprocess"
)

const exitGrace = 500 * time.Millisecond

func execSource(command string) Source {
	label := "exec:" + programName(command)
	return Source{label: label, remote: true, dial: func(context.Context) (io.ReadWriteCloser, error) {
		conn, err := subprocess.Start([]string{"/bin/sh", "-c", command}, nil)
		if err != nil {
			return nil, fmt.Errorf("start %s: %w", label, err)
		}
		return commandUpstream{conn, label}, nil
	}}
}

// programName skips leading assignments, such as SSHPASS=secret.
func programName(command string) string {
	for word := range strings.FieldsSeq(command) {
		if strings.ContainsAny(word, `'"\`) {
			break
		}
		if !strings.Contains(word, "=") {
			return word
		}
	}
	return "sh"
}

// commandUpstream replaces the error of a closed pipe with why the command ended.
type commandUpstream struct {
	*subprocess.Conn
	label string
}

func (u commandUpstream) Read(p []byte) (int, error)  { return u.explain(u.Conn.Read(p)) }
func (u commandUpstream) Write(p []byte) (int, error) { return u.explain(u.Conn.Write(p)) }

func (u commandUpstream) explain(n int, err error) (int, error) {
	if err == nil || !u.ExitsWithin(exitGrace) {
		return n, err
	}
	how, said := u.LastWords()
	if said != "" {
		said = ": " + said
	}
	return n, fmt.Errorf("%s ended (%v)%s", u.label, how, said)
}
