package notify

import (
	"encoding/json"
	"mime"
	"net/http"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/config"
)

// How much of a message each service takes.
const (
	ntfyRoom    = 2800 // bytes of 4,096, which on the way to a phone also hold the title, and the links
	slackRoom   = 3000 // characters in one block
	discordRoom = 2000 // characters in all
)

type payload struct {
	header http.Header
	body   []byte
}

type object = map[string]any

var formats = map[config.Format]func(notice) (payload, error){
	config.Standard: standard, config.Ntfy: ntfy, config.Slack: slack, config.Discord: discord,
}

func asJSON(body any) (payload, error) {
	data, err := json.Marshal(body)
	return payload{http.Header{"Content-Type": {"application/json"}}, data}, err
}

func standard(n notice) (payload, error) {
	return asJSON(object{"type": n.Type, "timestamp": n.Time, "data": n})
}

// ntfy has only our own words in its headers.
func ntfy(n notice) (payload, error) {
	m, header := compose(n), http.Header{"Content-Type": {"text/plain; charset=utf-8"}}
	set := func(name, value string) { header.Set(name, mime.BEncoding.Encode("utf-8", value)) }
	set("Title", m.title)
	if n.URL != "" {
		var buttons []object
		for _, l := range m.links {
			buttons = append(buttons, object{"action": "view", "label": l.label, "url": l.url})
		}
		actions, err := json.Marshal(buttons)
		if err != nil {
			return payload{}, err
		}
		set("Click", n.URL)
		set("Actions", string(actions))
		if urgent(n.Type) {
			set("Priority", "high")
		}
	}
	return payload{header, []byte(fit(m.detail, ntfyRoom, inBytes, strings.NewReplacer()))}, nil
}

var slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// slack shows the blocks in the channel, and the text in a notification.
func slack(n notice) (payload, error) {
	m := compose(n)
	title, detail := slackEscapes.Replace(m.title), fit(m.detail, slackRoom, inCharacters, slackEscapes)
	block := func(kind string, text object) object { return object{"type": kind, "text": text} }
	blocks := []object{
		block("header", object{"type": "plain_text", "text": title, "emoji": false}),
		block("section", object{"type": "plain_text", "text": detail, "emoji": false}),
	}
	for _, l := range m.links { // not a button, whose every press Slack reports to an app that would have to answer
		text := "*<" + slackEscapes.Replace(l.url) + "|" + l.label + ">*"
		blocks = append(blocks, block("section", object{"type": "mrkdwn", "text": text, "verbatim": true}))
	}
	return asJSON(object{"text": title + ": " + detail, "blocks": blocks, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false})
}

// discord has no plain text but a block of code, which only a backquote can end.
func discord(n notice) (payload, error) {
	const suppressEmbeds = 1 << 2
	m := compose(n)
	before, after := "**"+strings.ReplaceAll(m.title, "_", `\_`)+"**\n```\n", "\n```"
	for _, l := range m.links {
		after += "\n[" + l.label + "](<" + l.url + ">)"
	}
	detail := fit(m.detail, discordRoom-inCharacters(before+after), inCharacters, strings.NewReplacer("`", "'"))
	return asJSON(object{"content": before + detail + after, "allowed_mentions": object{"parse": []string{}}, "flags": suppressEmbeds})
}
