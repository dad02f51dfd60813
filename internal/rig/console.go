package rig

import (
	"log"
	"os"
)

// ConsoleScope is a scope for a command rather than a test: a failure is logged, cleans up and exits.
func ConsoleScope() *Scope { return NewScope(&console{}) }

type console struct {
	cleanUp func()
	failed  bool
}

func (*console) Helper()                         {}
func (*console) Logf(format string, args ...any) { log.Printf(format, args...) }
func (c *console) Skip(args ...any)              { c.Fatalf("%v", args) } // only tests skip
func (c *console) Cleanup(f func())              { c.cleanUp = f }        // only its scope registers
func (c *console) Failed() bool                  { return c.failed }

func (c *console) Fatalf(format string, args ...any) {
	log.Printf(format, args...)
	c.failed = true
	c.cleanUp()
	os.Exit(1)
}
