package route

import (
	"time"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/internal/rtc"
)

// report tells the viewer how its pictures travel, given its channel or nil.
func (r *Router) report(c *channel) error {
	link := r.feed.Link()
	report := rtc.Report{
		Transport: WebSocket.String(), Why: r.why,
		RoundTrip: milliseconds(link.RoundTrip), Delay: milliseconds(link.Delay), Rate: link.Rate,
	}
	if c != nil {
		c.describe(&report)
	} else if r.endpoint != nil {
		report.Invited, report.Servers = true, r.endpoint.Servers()
	}
	return r.write(report.Message(), nil)
}

func (c *channel) describe(report *rtc.Report) {
	up, loss := c.sender.Status()
	switch {
	case up && c.OverTCP():
		report.Why = "connected over TCP, as UDP did not get through"
	case up:
		report.Why = "connected over UDP"
	case c.worked:
		report.Why = "WebRTC packets stopped getting through"
	default:
		report.Why = "WebRTC is still connecting"
	}
	if up {
		report.Transport, report.Loss, c.worked = WebRTC.String(), loss, true
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// The two paths to a built-in viewer.
var WebSocket, WebRTC = picture.NewTransport("websocket"), picture.NewTransport("webrtc")
