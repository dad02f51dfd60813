//go:build !linux

package session

import (
	"errors"
	"syscall"
)

func adoptOrphans() error { return errors.New("a desktop needs Linux") }

func endsWithParent() *syscall.SysProcAttr { return nil }
