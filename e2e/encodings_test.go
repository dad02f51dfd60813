package e2e

import (
	"fmt"
	"image"
	"regexp"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/rfb"
)

// preferInNoVNC makes noVNC send its list again, with one encoding put first.
const preferInNoVNC = `(() => {
	const messages = rfb.constructor.messages, send = messages.clientEncodings;
	messages.clientEncodings = (socket, list) => send.call(messages, socket, [%d, ...list]);
	rfb._sendEncodings();
	messages.clientEncodings = send;
	return true;
})()`

func TestRealViewersDecodeZRLEAndHextile(t *testing.T) {
	t.Parallel()
	x := rig.StartXvnc(t, rig.XvncOptions{Size: image.Pt(531, 403)})
	x.HideCursor()
	site := browser.ServeNoVNC(t)
	relay, url := serve(t, x.Source(), "--allowed-origins", site.Origin)
	noVNC := site.Connect(browser.Shell(t), url)
	viewers := []viewer{noVNC}
	for _, name := range []string{"ZRLE", "Hextile"} {
		viewers = append(viewers, rig.StartTigerViewer(t, relay.ViewerSocket("desk"), "-AutoSelect=0", "-PreferredEncoding="+name))
	}
	prefer := func(encoding rfb.Encoding) { browser.Eval[bool](noVNC.Tab, fmt.Sprintf(preferInNoVNC, encoding)) }
	show := func(name string, flags ...string) {
		x.Start("xterm", append(flags, "-T", name, "-e", "sh", "-c", "ls -l /usr/bin | head -n 20; cat")...)
		x.WaitWindow(name)
		waitExact(t, x.Display, viewers...)
	}

	prefer(rfb.EncodingZRLE)
	show("two colours")
	followsChanges(t, x.Display, viewers...)
	prefer(rfb.EncodingHextile)
	show("smoothed", "-fa", "DejaVu Sans Mono", "-geometry", "+37+21")
	followsChanges(t, x.Display, viewers...)
	prefer(rfb.EncodingZRLE)
	x.Resize(image.Pt(705, 449))
	followsChanges(t, x.Display, viewers...)

	metrics := relay.Get("/metrics", relay.Token("metrics"))
	for codec, used := range map[string]bool{"zrle": true, "hextile": true, "raw": false} {
		sample := regexp.MustCompile(`picture_bytes_total\{codec="` + codec + `".*} (.*)`).FindSubmatch(metrics)
		if sample == nil || (string(sample[1]) != "0") != used {
			t.Errorf("the bytes of %s are %q, want some: %v", codec, sample, used)
		}
	}
}
