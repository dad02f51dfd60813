package devtools

import (
	"context"
	"io"
	"time"
)

const (
	// maxNews is how many items the hub keeps for a reader that has yet to connect.
	maxNews = 256
	// maxUnreadNews is in bytes. A reader that falls further behind is cut off.
	maxUnreadNews = 4 << 20
	// maxText bounds a page's text in an item. An address can have megabytes.
	maxText = 8 << 10
)

// A NewsKind says what has happened in a browser.
type NewsKind string

// The kinds of news.
const (
	Navigated     NewsKind = "navigated"      // the tab ID has come to URL, whose Title may be empty
	DownloadBegan NewsKind = "download_began" // the download ID has a Name
	DownloadDone  NewsKind = "download_done"  // the download ID is whole, and has a Size
)

// News is one thing that has happened in a browser, whoever caused it.
type News struct {
	Kind             NewsKind
	ID               string
	URL, Title, Name string
	Size             int64
	// Doubtful says that it may have been asked for before the time given to [Follow].
	Doubtful bool
	// Age is the time since it happened. A hub may be on a machine with another clock.
	Age time.Duration
}

// Follow returns a connection on which each message is [News] of something that was set going after a time. A page or a
// file that was asked for earlier is left out however late it comes, or is Doubtful if the hub cannot tell. Only
// DownloadDone, which names nothing, is told of every download. The context bounds the opening alone.
func Follow(ctx context.Context, stream io.ReadWriteCloser, after time.Time) (*Conn, error) {
	return greet(ctx, stream, hello{Follow: new(time.Since(after))}) // the greeting's delay errs towards telling less
}

// A newsItem is News with the hub's own times.
type newsItem struct {
	News
	earliest, caused time.Time // it was set going between these
	happened         time.Time
}

// A newsDesk passes news on to its readers.
type newsDesk struct {
	recent  []newsItem
	readers map[*outbox]time.Time // and after when each wants news
}

func (d *newsDesk) publish(item newsItem) {
	item.URL, item.Title, item.Name = clip(item.URL), clip(item.Title), clip(item.Name)
	d.recent = append(d.recent[max(0, len(d.recent)+1-maxNews):], item)
	for reader := range d.readers {
		d.tell(reader, item)
	}
}

func (d *newsDesk) tell(reader *outbox, item newsItem) {
	if item.caused.Before(d.readers[reader]) && item.Kind != DownloadDone {
		return
	}
	item.Doubtful = item.earliest.Before(d.readers[reader])
	if item.Age = time.Since(item.happened); reader.put(encode(item.News)) > maxUnreadNews {
		reader.to.Close()
	}
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return string([]byte(text[:maxText])) // a copy, so that the rest is freed
}

// serveNews returns when the reader or the browser has gone.
func (h *Hub) serveNews(conn *Conn, after time.Time) {
	reader := newOutbox(conn)
	h.locked(func() {
		if h.out == nil {
			conn.Close()
		}
		h.news.readers[reader] = after
		reader.put([]byte(Version))
		for _, item := range h.news.recent {
			h.news.tell(reader, item)
		}
	})
	_, _ = conn.Read() // a reader says nothing, so this waits for the end
	h.locked(func() { delete(h.news.readers, reader) })
	reader.close()
}
