package chromium

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
)

// downloads is a browser's connection that brings into the screen's folder whatever would be downloaded elsewhere.
//
// A client such as Playwright names a directory of its own, which may be on another machine, and which it deletes when a
// takeover cuts it off. So the browser is given that path below the folder's landing, and the client gets each file once it is whole.
type downloads struct {
	devtools.Transport
	folder  folder.Path
	names   map[string]string // that the pages suggested, by the download's id
	copying sync.WaitGroup
}

// watchDownloads must be the first to write to the connection. Its command has an id that no hub uses.
func watchDownloads(browser devtools.Transport, files folder.Path) *downloads {
	command := devtools.NewCommand("Browser.setDownloadBehavior", map[string]any{"behavior": "default", "eventsEnabled": true})
	command.ID = 0
	_ = browser.Write(command.Encode()) // a failure shows in the reading
	return &downloads{Transport: browser, folder: files, names: map[string]string{}}
}

var setsDownloadBehavior = regexp.MustCompile(`^\{"id":\d+,"method":"(Browser|Page)\.setDownloadBehavior"`)

func (d *downloads) Write(message []byte) error {
	if !setsDownloadBehavior.Match(message) {
		return d.Transport.Write(message)
	}
	if command, err := devtools.ParseCommand(message); err == nil && command.Text("downloadPath") != "" {
		path, _ := filepath.Abs(command.Text("downloadPath")) // as the browser would, which has the same working directory
		command.Params["downloadPath"] = inJSON(filepath.Join(d.folder.Landing(), path))
		message = command.Encode()
	}
	return d.Transport.Write(message)
}

func inJSON(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}

var filePathField = regexp.MustCompile(`"filePath":"(\\.|[^"\\])*"`)

func (d *downloads) Read() ([]byte, error) {
	message, err := d.Transport.Read()
	if err != nil || !bytes.HasPrefix(message, []byte(`{"method":"Browser.download`)) {
		return message, err
	}
	var event struct{ Params download }
	_ = json.Unmarshal(message, &event) // one that is not understood names no download
	d.follow(event.Params)
	if meant, landed := d.meantPath(event.Params); landed {
		message = filePathField.ReplaceAllLiteral(message, append([]byte(`"filePath":`), inJSON(meant)...))
	}
	return message, nil
}

type download struct{ GUID, SuggestedFilename, State, FilePath string }

// meantPath returns where a client expects a download that has landed.
func (d *downloads) meantPath(of download) (path string, landed bool) {
	return strings.CutPrefix(of.FilePath, d.folder.Landing())
}

func (d *downloads) follow(news download) {
	name, underWay := d.names[news.GUID]
	switch {
	case news.State == "":
		d.names[news.GUID] = folder.NameLike(news.SuggestedFilename)
	case underWay && news.State != "inProgress": // each session that listens is told, and the first is enough
		delete(d.names, news.GUID)
		if news.State == "completed" && !d.holds(news.FilePath) {
			d.bringIn(news, name)
		}
	}
}

func (d *downloads) holds(path string) bool {
	home, homeErr := os.Stat(string(d.folder))
	place, placeErr := os.Stat(filepath.Dir(path))
	return homeErr == nil && placeErr == nil && os.SameFile(home, place)
}

// bringIn has served the client, and opened the file, before any client hears that it is whole.
func (d *downloads) bringIn(whole download, name string) {
	file, err := os.Open(whole.FilePath)
	meant, landed := d.meantPath(whole)
	if landed {
		if filepath.Base(meant) != whole.GUID { // a client that goes by real names expects the browser to make its directory
			_ = os.MkdirAll(filepath.Dir(meant), 0o700)
		}
		_ = duplicate(whole.FilePath, meant) // fails if the client has gone, or is on another machine
	}
	d.copying.Go(func() {
		if err == nil {
			defer file.Close()
			_, err = d.folder.Do(folder.Request{Op: folder.Put, Name: name, Beside: true}, file)
		}
		if err == nil && landed {
			err = os.Remove(whole.FilePath)
		}
		if err != nil {
			log.Print("bringing a download into the screen's folder: ", err)
		}
	})
}

// duplicate makes a file appear whole at another path, which may be on another file system.
func duplicate(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	draft, err := os.CreateTemp(filepath.Dir(to), "*.crdownload")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, source)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), to)
}
