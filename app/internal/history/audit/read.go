package audit

import (
	"bufio"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/screenrelay/screenrelay/app/internal/history/logfile"
	"github.com/screenrelay/screenrelay/client"
)

// Read returns the type, time, who and why of each change of control in the log at path, oldest first. It skips torn lines.
func Read(path string) (changes []client.Event, err error) {
	types := map[string]client.EventType{}
	for kind, name := range events {
		types[name] = kind
	}
	for _, path := range logfile.Log[entry](path).Paths() {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		lines := bufio.NewScanner(file)
		for lines.Buffer(nil, 16<<20); lines.Scan(); { // no line is longer than a file
			if e := (entry{}); json.Unmarshal(lines.Bytes(), &e) == nil && types[e.Event] != "" {
				changes = append(changes, client.Event{
					Type: types[e.Event], Time: client.TimeOf(e.Time), Since: client.TimeOf(e.Since), Name: e.Name, Reason: e.Reason, Damage: e.Damage,
				})
			}
		}
		if err := errors.Join(lines.Err(), file.Close()); err != nil {
			return nil, err
		}
	}
	return changes, nil
}
