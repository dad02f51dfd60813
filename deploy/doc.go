// Package deploy holds what installs and runs screenrelay, and the tests of that.
package deploy
