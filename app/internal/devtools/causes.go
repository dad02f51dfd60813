package devtools

import (
	"strings"
	"time"
)

// downloadLag is how long after a navigation has ended the browser may still tell that it became a download.
const downloadLag = 2 * time.Second

// A departure is the start of a frame's navigation.
type departure struct {
	at  time.Time
	url string // empty if it began before the hub could listen
}

// departed returns when a frame set out for what has come now.
func (h *Hub) departed(frame string) time.Time {
	if d, known := h.departures[frame]; known {
		return d.at
	}
	return time.Now()
}

func (h *Hub) forgetDeparture(frame string) {
	if d, known := h.departures[frame]; known {
		h.after(downloadLag, func() {
			if h.departures[frame] == d {
				delete(h.departures, frame)
			}
		})
	}
}

func (h *Hub) forgetFrame(frame string) {
	h.forgetDeparture(frame)
	h.after(downloadLag, func() { delete(h.opened, frame) })
}

// earliestRequest returns a time before which a frame cannot have asked for a file. The browser tells of a download only
// once its site has answered, and of the asking only if that was a navigation. A link with the attribute download is
// none, and its request outlives its page, so it may be as old as its tab.
func (h *Hub) earliestRequest(frame, url string) time.Time {
	if d, known := h.departures[frame]; known && d.url != "" && withoutFragment(d.url) == withoutFragment(url) {
		return d.at
	}
	return h.opened[frame]
}

func withoutFragment(url string) string {
	url, _, _ = strings.Cut(url, "#")
	return url
}

// followDownload takes an event that the browser sends if its connection has asked for that.
func (h *Hub) followDownload(d details) {
	switch now := time.Now(); d.State {
	case "":
		began := News{Kind: DownloadBegan, ID: d.GUID, Name: d.SuggestedFilename}
		h.news.publish(newsItem{began, h.earliestRequest(d.FrameID, d.URL), h.departed(d.FrameID), now})
	case "completed":
		h.news.publish(newsItem{News{Kind: DownloadDone, ID: d.GUID, Size: int64(d.ReceivedBytes)}, now, now, now})
	}
}
