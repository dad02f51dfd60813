package folder

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func newFolder(t *testing.T) (p Path, in func(name string) string) {
	p = In(t.TempDir())
	rig.Check(t, p.Make())
	return p, func(name string) string { return filepath.Join(string(p), name) }
}

func code(p Path, r Request) string {
	answer, err := p.Do(r, strings.NewReader("put"))
	if err != nil {
		return AsError(err).Code
	}
	if answer.Content != nil {
		answer.Content.Close()
	}
	return "ok"
}

func wantListed(t *testing.T, p Path, downloading int, want ...string) {
	t.Helper()
	answer, err := p.Do(Request{Op: List}, nil)
	rig.Check(t, err)
	var listing client.Folder
	rig.Check(t, json.NewDecoder(answer.Content).Decode(&listing))
	var names []string
	for _, file := range listing.Files {
		names = append(names, file.Name)
	}
	if slices.Sort(names); !slices.Equal(names, want) || listing.Downloading != downloading {
		t.Errorf("listed %q and %d downloading, want %q and %d", names, listing.Downloading, want, downloading)
	}
}

func TestNothingLeadsOutOfTheFolder(t *testing.T) {
	p, in := newFolder(t)
	outside := filepath.Join(t.TempDir(), "key")
	rig.Check(t, errors.Join(os.WriteFile(outside, []byte("secret"), 0o600), os.Symlink(outside, in("link")),
		os.Symlink(outside+".new", in("dangling")), unix.Mkfifo(in("pipe"), 0o600), os.Mkdir(in("directory"), 0o700)))
	wantListed(t, p, 0)
	for name, put := range map[string]string{"link": "ok", "dangling": "ok", "pipe": "ok", "directory": CodeBadName} {
		got := []string{code(p, Request{Op: Get, Name: name}), code(p, Request{Op: Mark, Name: name, Private: true}), code(p, Request{Op: Put, Name: name})}
		if want := []string{CodeNoFile, CodeNoFile, put}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	wantListed(t, p, 0, "dangling", "link", "pipe")

	rig.Check(t, errors.Join(os.RemoveAll(string(p)), os.Symlink(filepath.Dir(outside), string(p))))
	for _, op := range []Op{List, Get, Put, Delete} {
		if got := code(p, Request{Op: op, Name: "key"}); got != CodeFailed {
			t.Errorf("%s in a folder that is a link: %s", op, got)
		}
	}
	beside, _ := os.ReadDir(filepath.Dir(outside))
	if text, _ := os.ReadFile(outside); string(text) != "secret" || len(beside) != 1 {
		t.Errorf("outside there is now %q, among %v", text, beside)
	}
}

func TestAFileInProgressIsNotWhole(t *testing.T) {
	p, in := newFolder(t)
	drafts := []string{"a.pdf.crdownload", ".org.chromium.Chromium.x1Y2z3", "from-a-crash.crdownload"}
	for _, name := range drafts {
		rig.Check(t, os.WriteFile(in(name), []byte("half"), 0o600))
	}
	rig.Check(t, os.Chtimes(in(drafts[2]), time.Time{}, time.Now().Add(-2*stalledAfter)))
	byCurl, err := os.Create(in("b.zip"))
	rig.Check(t, err)
	wantListed(t, p, 3)
	for _, name := range append(drafts, "b.zip") {
		if got := code(p, Request{Op: Get, Name: name}); got != CodeNoFile {
			t.Errorf("getting %s: %s", name, got)
		}
	}
	rig.Check(t, errors.Join(byCurl.Close(), os.Rename(in(drafts[0]), in("a.pdf"))))
	wantListed(t, p, 1, "a.pdf", "b.zip")
}

func TestATakenNameGetsANumber(t *testing.T) {
	long := strings.Repeat("é", 125) + ".pdf"
	for name, want := range map[string]string{"a.pdf": "a (1).pdf", ".profile": ".profile (1)", long: strings.Repeat("é", 123) + " (1).pdf"} {
		p, _ := newFolder(t)
		for range 2 {
			code(p, Request{Op: Put, Name: name, Beside: true})
		}
		wantListed(t, p, 0, slices.Sorted(slices.Values([]string{name, want}))...)
	}
}

func TestAnySuggestedNameGivesOneThatCanBePut(t *testing.T) {
	for suggested, want := range map[string]string{
		"März.pdf": "März.pdf", strings.Repeat("請", 90) + ".txt": strings.Repeat("請", 83) + ".txt", "a/b\nc": "a_b_c",
		"": "download", "..": "download", "a.crdownload": "download",
	} {
		if got := NameLike(suggested); got != want {
			t.Errorf("%q gives %q, want %q", suggested, got, want)
		}
	}
}
