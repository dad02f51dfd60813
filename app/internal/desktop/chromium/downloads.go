package chromium

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"sync"

	"github.com/screenrelay/screenrelay/app/internal/desktop/folder"
	"github.com/screenrelay/screenrelay/app/internal/devtools"
)

// downloads is a browser's connection that copies into the screen's folder whatever is downloaded elsewhere.
// Playwright sends downloads to a directory of its own, and so may another program that started the browser.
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

func (d *downloads) Read() ([]byte, error) {
	message, err := d.Transport.Read()
	if err == nil && bytes.HasPrefix(message, []byte(`{"method":"Browser.download`)) {
		d.hear(message)
	}
	return message, err
}

func (d *downloads) hear(message []byte) {
	var event struct {
		Params struct{ GUID, SuggestedFilename, State, FilePath string }
	}
	_ = json.Unmarshal(message, &event) // one that is not understood names no download
	download := event.Params
	name, underWay := d.names[download.GUID]
	switch {
	case download.State == "":
		d.names[download.GUID] = download.SuggestedFilename
	case underWay && download.State != "inProgress": // each session that listens is told, and the first is enough
		delete(d.names, download.GUID)
		if download.State == "completed" && !d.holds(download.FilePath) {
			d.copy(download.FilePath, name)
		}
	}
}

func (d *downloads) holds(path string) bool {
	home, homeErr := os.Stat(string(d.folder))
	place, placeErr := os.Stat(filepath.Dir(path))
	return homeErr == nil && placeErr == nil && os.SameFile(home, place)
}

// copy opens the file before any client hears of it, since Playwright deletes it as it leaves.
func (d *downloads) copy(path, name string) {
	file, err := os.Open(path)
	d.copying.Go(func() {
		if err == nil {
			defer file.Close()
			_, err = d.folder.Do(folder.Request{Op: folder.Put, Name: name, Beside: true}, file)
		}
		if err != nil {
			log.Print("a download is not in the screen's folder: ", err)
		}
	})
}
