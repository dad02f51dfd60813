//go:build !linux

package socket

import "net"

// Tune does nothing where the options are not known.
func Tune(net.Conn) {}
