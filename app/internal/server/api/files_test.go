package api_test

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/app/internal/token"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func (f *fixture) folder() string { return filepath.Join(f.dir.Screen("desk"), "files") }

func (f *fixture) as(bearer string) client.Screen {
	return client.Client{URL: f.url, Token: bearer, HTTP: f.http()}.Screen("desk")
}

// wantFiles marks a private file with a star.
func (f *fixture) wantFiles(route, bearer string, want ...string) {
	f.Helper()
	var names []string
	for _, file := range call[client.Folder](f, "GET "+desk+route, bearer, "").Files {
		names = append(names, file.Name+map[bool]string{true: "*"}[file.Private])
	}
	if slices.Sort(names); !slices.Equal(names, want) {
		f.Errorf("the files are %q, want %q", names, want)
	}
}

// onDisk reports whether any file of the screen holds the text.
func (f *fixture) onDisk(text string) (found bool) {
	paths, err := filepath.Glob(f.folder() + "*/*")
	rig.Check(f, err)
	return slices.ContainsFunc(paths, func(path string) bool {
		if filepath.Base(path) == "large" {
			return false
		}
		content, _ := os.ReadFile(path)
		return bytes.Contains(content, []byte(text))
	})
}

// beginPut sends the start of a file, and returns a function that sends the rest and reads the outcome.
func (f *fixture) beginPut(name, bearer, start string, length int) (conn net.Conn, finish func(rest string) string) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(f.url, "http://"))
	rig.Check(f, err)
	f.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "PUT %s/files/%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", desk, name, bearer, length, start)
	return conn, func(rest string) string {
		fmt.Fprint(conn, rest)
		response, err := http.ReadResponse(bufio.NewReader(conn), httptest.NewRequest(http.MethodPut, desk+"/files/"+name, nil))
		rig.Check(f, err)
		documented(f).Check(f, response)
		return outcome(response)
	}
}

func TestFilesComeBackAsTheyWerePut(t *testing.T) {
	f := start(t)
	bot := f.token(token.Agent)
	content := []byte(strings.Repeat(rand.Text(), 100_000)) // over the limit of other bodies
	for _, name := range []string{"invoice.pdf", `Счёт №1 "100%" ?#+&.html`, ".hidden", "...", strings.Repeat("é", 127)} {
		put, err := f.as(bot).PutFile(t.Context(), name, bytes.NewReader(content))
		rig.Check(t, err)
		listing, err := f.as(bot).Files(t.Context())
		rig.Check(t, err)
		if put.Name != name || put.Size != int64(len(content)) || !slices.Equal(listing.Files, []client.File{put}) || listing.Path != f.folder() {
			t.Errorf("put %+v, and listed %+v", put, listing)
		}
		response := f.open("GET "+desk+"/files/"+url.PathEscape(name), bot, nil)
		got, err := io.ReadAll(response.Body)
		how, offered, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
		if err != nil || !bytes.Equal(got, content) || how != "attachment" || offered["filename"] != name || response.Header.Get("Content-Type") != "application/octet-stream" {
			t.Errorf("%q came back with %d bytes, %v, %v", name, len(got), response.Header, err)
		}
		rig.Check(t, f.as(bot).DeleteFile(t.Context(), name))
		f.expect("404 no_such_file", "DELETE "+desk+"/files/"+url.PathEscape(name), bot, "")
	}
	outside := url.PathEscape(filepath.Join(t.TempDir(), "outside")) // the test's own, since a fault would delete it
	for _, name := range []string{"", "%2E%2E", "..%2Fkey", "a/b", outside, "a%5Cb", "a%00b", "a%0Ab", "%FF", strings.Repeat("a", 256)} {
		for _, method := range []string{"GET ", "PUT ", "DELETE "} {
			f.expect("400 bad_request", method+desk+"/files/"+name, bot, "")
		}
	}
	_, finish := f.beginPut("huge", bot, "", client.MaxFile+1)
	if got := finish(""); got != "413 too_large" {
		t.Errorf("a file over the limit: %s", got)
	}

	f.expect("ok", "PUT "+desk+"/files/report", bot, "the first")
	conn, _ := f.beginPut("report", bot, "half of the second", 100)
	rig.Eventually(t, "the upload to begin", func() bool { return f.onDisk("half of") })
	conn.Close()
	rig.Eventually(t, "the broken upload to be dropped", func() bool { return !f.onDisk("half of") })
	if !f.onDisk("the first") {
		t.Error("a broken upload replaced the file")
	}
}

func TestATakeoverCutsOffTheBotsFiles(t *testing.T) {
	f := start(t)
	bot, human := f.token(token.Agent), f.token(token.Control)
	f.expect("ok", "PUT "+desk+"/files/large", bot, "")
	rig.Check(t, os.Truncate(filepath.Join(f.folder(), "large"), 1<<30))
	download := f.open("GET "+desk+"/files/large", bot, nil)
	_, finish := f.beginPut("late", bot, "begun", 10)
	rig.Eventually(t, "the upload to begin", func() bool { return f.onDisk("begun") })
	f.expect("409 not_holder", "GET "+desk+"/files", human, "")

	f.expect("ok", "POST "+desk+"/takeover?viewer=a", human, "")
	if got := finish(""); got != "423 human_has_control" {
		t.Errorf("the upload in progress: %s", got)
	}
	if n, err := io.Copy(io.Discard, download.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("the download in progress went on for %d bytes, and ended with %v", n, err)
	}
	for _, route := range []string{"GET /files", "GET /files/large", "GET /files/absent", "PUT /files/new", "DELETE /files/large"} {
		route = strings.Replace(route, "/", desk+"/", 1)
		f.expect("423 human_has_control", route, bot, "")
		f.expect("409 not_holder", route+"?viewer=b", human, "")
	}
	f.wantFiles("/files?viewer=a", human, "large")
	ticket := call[struct{ Ticket string }](f, "POST "+desk+"/ticket?viewer=a", human, "").Ticket
	f.expect("ok", "HEAD "+desk+"/files/large?ticket="+ticket, "", "")
}

func TestPrivateFilesEndWithTheTakeover(t *testing.T) {
	f := start(t)
	bot, human := f.token(token.Agent), f.token(token.Control)
	files, private := desk+"/files/", `{"private": true}`
	f.expect("ok", "POST "+desk+"/takeover", human, "")
	f.expect("ok", "PUT "+files+"form.pdf", human, "blank")
	f.expect("400 bad_request", "PATCH "+files+"form.pdf", human, `{"keep": false}`)
	f.expect("ok", "POST "+desk+"/takeover", human, private)
	for _, name := range []string{"form.pdf", "passport", "passport", "given?keep=true", "given later", "taken back?keep=1"} {
		f.expect("ok", "PUT "+files+strings.ReplaceAll(name, " ", "%20"), human, map[bool]string{false: "secret"}[strings.HasPrefix(name, "given")])
	}
	f.expect("ok", "PATCH "+files+"given%20later", human, `{"keep": true}`)
	f.expect("ok", "PATCH "+files+"taken%20back", human, `{"keep": false}`)
	rig.Check(t, os.Rename(filepath.Join(f.folder(), "passport"), filepath.Join(f.folder(), "renamed")))
	f.wantFiles("/files", human, "form (1).pdf*", "form.pdf", "given", "given later", "renamed*", "taken back*")
	_, finish := f.beginPut("slow", human, "a slow secret", 100)
	rig.Eventually(t, "the upload to begin", func() bool { return f.onDisk("slow") })

	f.expect("ok", "POST "+desk+"/handback", human, "")
	if f.wantFiles("/files", bot, "form.pdf", "given", "given later"); f.onDisk("secret") || !f.onDisk("blank") {
		t.Error("a private file is left, or the bot's own is lost")
	}
	if got := finish(""); got != "409 not_holder" {
		t.Errorf("the upload in progress: %s", got)
	}

	// A restart of the relay keeps them for their takeover, and whoever displaces it does not get them.
	f.expect("ok", "POST "+desk+"/takeover", human, private)
	f.expect("ok", "PUT "+files+"passport", human, "secret")
	f.stop()
	f = serveIn(t, f.dir, f.x)
	f.wantFiles("/files", human, "form.pdf", "given", "given later", "passport*")
	f.expect("ok", "POST "+desk+"/takeover?viewer=other", human, "")
	rig.Eventually(t, "the file to go, with no call on the folder", func() bool { return !f.onDisk("secret") })

	// While they cannot be erased, the bot gets nothing at all.
	f.expect("ok", "PUT "+files+"passport?viewer=other", human, "secret")
	rig.Check(t, os.Rename(f.folder(), f.folder()+".moved"))
	rig.Check(t, os.Symlink(f.folder()+".moved", f.folder()))
	f.expect("ok", "POST "+desk+"/handback?viewer=other", human, "")
	f.expect("503 not_cleared", "GET "+desk+"/capture", bot, "")
	rig.Check(t, errors.Join(os.Remove(f.folder()), os.Rename(f.folder()+".moved", f.folder())))
	if f.expect("ok", "GET "+desk+"/capture", bot, ""); f.onDisk("secret") {
		t.Error("the bot has the screen while a private file is there")
	}
}

func TestAHelpLinkHasTheFilesOnlyWhileItHoldsControl(t *testing.T) {
	f := start(t)
	guest := f.ask("upload your passport")
	f.expect("409 not_holder", "GET "+desk+"/files?viewer=phone", guest, "")
	f.expect("ok", "POST "+desk+"/takeover?viewer=phone", guest, "")
	f.expect("ok", "PUT "+desk+"/files/passport?viewer=phone", guest, "secret")
	f.wantFiles("/files?viewer=phone", guest, "passport*")
	f.expect("403 help_taken", "GET "+desk+"/files/passport", guest, "") // as the bot would try it
}

func TestAnAdminHasTheFilesExceptDuringAPrivateTakeover(t *testing.T) {
	f := start(t)
	admin, human := f.token(token.Admin), f.token(token.Control)
	f.expect("ok", "PUT "+desk+"/files/order", admin, "two of each")
	f.expect("ok", "POST "+desk+"/takeover", human, "")
	f.wantFiles("/files", admin, "order")
	f.expect("ok", "POST "+desk+"/takeover", human, `{"private": true}`)
	f.expect("ok", "PUT "+desk+"/files/passport", human, "secret")
	for _, route := range []string{"/files", "/files/passport"} {
		f.expect("423 human_has_control", "GET "+desk+route, admin, "")
	}
	f.expect("ok", "POST "+desk+"/handback", human, "")
	f.wantFiles("/files", admin, "order")
}
