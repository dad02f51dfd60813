// Command screenrelay relays a bot's desktop to the people who watch it and take over from it.
package main

import (
	"os"

	"github.com/screenrelay/screenrelay/app"
)

// release is set by the linker: -ldflags '-X main.release=v1.2.3'.
var release string

func main() { os.Exit(app.Main(release)) }
