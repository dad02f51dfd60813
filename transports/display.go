package transports

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"

	"github.com/screenrelay/screenrelay/relay"
)

// displayName is [host]:number[.screen], as in $DISPLAY.
var displayName = regexp.MustCompile(`^(.*):(\d{1,4})(?:\.\d+)?$`)

// DialDisplay connects to an X display, such as ":20", for [relay.Config.DialDisplay].
// The cookie comes from the Xauthority file at the given path; with no path, none is sent.
func DialDisplay(ctx context.Context, display, xauthority string) (relay.Display, error) {
	parts := displayName.FindStringSubmatch(display)
	if parts == nil {
		return relay.Display{}, fmt.Errorf("%q is not an X display such as :20", display)
	}
	host, number := parts[1], parts[2]
	cookie, err := readCookie(xauthority, number)
	if err != nil {
		return relay.Display{}, fmt.Errorf("the X display %s: %w", display, err)
	}
	network, address := "unix", "/tmp/.X11-unix/X"+number
	if host != "" && host != "unix" {
		offset, _ := strconv.Atoi(number)
		network, address = "tcp", net.JoinHostPort(host, strconv.Itoa(6000+offset))
	}
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return relay.Display{}, fmt.Errorf("the X display %s: %w", display, err)
	}
	return relay.Display{Conn: conn, Cookie: cookie}, nil
}

// readCookie returns the file's cookie for a display number, this host's in preference to another's.
// An entry is a 16-bit family and four counted strings: host, number, scheme and cookie.
func readCookie(path, number string) (cookie []byte, err error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	hostname, _ := os.Hostname()
	for len(data) > 0 {
		var fields [4]string
		data = data[min(2, len(data)):]
		for i := range fields {
			if len(data) < 2 || len(data)-2 < int(binary.BigEndian.Uint16(data)) {
				return nil, fmt.Errorf("%s is not an Xauthority file", path)
			}
			end := 2 + int(binary.BigEndian.Uint16(data))
			fields[i], data = string(data[2:end]), data[end:]
		}
		fits := fields[2] == "MIT-MAGIC-COOKIE-1" && (fields[1] == number || fields[1] == "")
		if fits && (cookie == nil || fields[0] == hostname) {
			cookie = []byte(fields[3])
		}
	}
	return cookie, nil
}
