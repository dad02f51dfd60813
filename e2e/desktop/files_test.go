package desktop_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/kballard/go-shellquote"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

// portal has a page that is one link to an invoice, whose second half comes when told, and a page that is one file input.
type portal struct {
	url      string
	invoice  []byte
	finish   chan struct{}
	received sync.Map // each upload by its name, and the paths of the pages that are shown
}

func startPortal(t *testing.T) *portal {
	p := &portal{invoice: []byte(strings.Repeat(rand.Text(), 20_000)), finish: make(chan struct{})}
	const page = `<!doctype html><meta charset=utf-8><style>a, input { position: fixed; inset: 0; width: 100%%; height: 100%% }</style>%s`
	p.url = rig.StartSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/billing":
			fmt.Fprintf(w, page, `<a href=/invoice>Invoice</a>`)
		case "/invoice":
			w.Header().Set("Content-Disposition", `attachment; filename*=UTF-8''M%C3%A4rz.bin`)
			_, _ = w.Write(p.invoice[:len(p.invoice)/2])
			select {
			case <-p.finish:
				_, _ = w.Write(p.invoice[len(p.invoice)/2:])
			case <-r.Context().Done():
			}
		case "/expenses":
			fmt.Fprintf(w, page, `<input type=file onchange="fetch('/' + files[0].name, {method: 'PUT', body: files[0]})">`)
		default:
			body, _ := io.ReadAll(r.Body)
			p.received.Store(r.URL.Path[1:], body)
		}
	}))
	return p
}

func TestTheBotMovesAnInvoiceBetweenSitesInASandbox(t *testing.T) {
	u, network := newUser(t, ""), rig.NewNetwork(t)
	var site *portal
	network.Do(func() { site = startPortal(t) })
	sandbox := exec.Command("env", "HOME="+u.file("far"))
	network.Wrap(sandbox)
	u.configure(fmt.Sprintf("geometry: 1280x800\nbackend: command\nsandbox: %q", shellquote.Join(sandbox.Args...)))
	u.serve("serve")
	ctx, bot := t.Context(), client.Client{URL: u.url, Token: u.token("agent")}.Screen("default")
	act := func(actions string) { u.expect(200, "", "agent", "POST default/actions", `{"actions": [`+actions+`]}`) }
	list := func() client.Folder {
		listing, err := bot.Files(ctx)
		rig.Check(t, err)
		return listing
	}
	const click = `{"action": "left_click", "coordinate": [300, 400]}`

	t.Log("the folder is in the sandbox, before any desktop has run, and takes only whole files")
	_, err := bot.PutFile(ctx, "broken", io.MultiReader(bytes.NewReader(site.invoice), iotest.ErrReader(io.ErrClosedPipe)))
	if listing := list(); err == nil || len(listing.Files) > 0 || !strings.HasPrefix(listing.Path, u.file("far")) {
		t.Fatalf("after %v, the folder is %+v", err, listing)
	}
	u.expect(404, "no_such_file", "agent", "GET default/files/broken", "")

	act(`{"action": "open_url", "url": "` + site.url + `/billing"}, ` + click)
	rig.Eventually(t, "the download to begin", func() bool { return list().Downloading == 1 })
	if listing := list(); len(listing.Files) > 0 {
		t.Fatalf("half a download is listed: %+v", listing)
	}
	close(site.finish)
	rig.Eventually(t, "the download to end", func() bool { return len(list().Files) == 1 })
	content, err := bot.GetFile(ctx, "März.bin")
	rig.Check(t, err)
	got, err := io.ReadAll(content)
	if err = errors.Join(err, content.Close()); err != nil || !bytes.Equal(got, site.invoice) {
		t.Fatalf("got %d of %d bytes: %v", len(got), len(site.invoice), err)
	}

	t.Log("the file chooser opens in the folder, so a bare name is enough")
	_, err = bot.PutFile(ctx, "claim.bin", bytes.NewReader(got))
	rig.Check(t, err)
	act(`{"action": "open_url", "url": "` + site.url + `/expenses"}, ` + click)
	u.focus("default", "--name ^Open.File")
	if bottom, _ := strconv.Atoi(u.sh("default", `eval $(xdotool getactivewindow getwindowgeometry --shell); echo $((Y + HEIGHT))`)); bottom == 0 || bottom > 760 {
		t.Errorf("the chooser's buttons end at %d, which is under the dock", bottom)
	}
	act(`{"action": "key", "text": "ctrl+l"}, {"action": "type", "text": "claim.bin\n"}`)
	rig.Eventually(t, "the upload", func() bool {
		upload, arrived := site.received.Load("claim.bin")
		return arrived && bytes.Equal(upload.([]byte), site.invoice)
	})

	u.expect(200, "", "control", "POST default/takeover", `{"private": true}`)
	u.expect(200, `"private":true`, "control", "PUT default/files/passport", `"secret"`)
	u.want(0, "", "handback", "--force")
	rig.Eventually(t, "the private file to go", func() bool {
		_, err := os.Stat(filepath.Join(u.sh("default", `echo "$SCREENRELAY_FILES"`), "passport"))
		return errors.Is(err, os.ErrNotExist)
	})
	if kept := u.sh("default", `ls "$SCREENRELAY_FILES"; grep -rl claim.bin "$XDG_DATA_HOME"; true`); strings.Join(strings.Fields(kept), " ") != "März.bin claim.bin" {
		t.Errorf("the folder and the chooser's recent files are %q", kept)
	}
}
