// Package e2e tests the screenrelay binary between real VNC servers and real viewers.
package e2e
