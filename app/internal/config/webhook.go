package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"go.yaml.in/yaml/v3"

	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/app/internal/typed"
	"github.com/screenrelay/screenrelay/client"
)

// A Webhook is told of events. Its URL is often a secret, so no error or log may repeat it.
type Webhook struct {
	URL    string
	Secret string // "" for the state directory's
	Events []client.EventType
	Format Format
}

// A Format is the shape of a webhook's requests.
type Format string

// The formats.
const (
	Standard Format = "standard"
	Ntfy     Format = "ntfy"
	Slack    Format = "slack"
	Discord  Format = "discord"
)

var formatOfHost = map[string]Format{
	"ntfy.sh":         Ntfy,
	"hooks.slack.com": Slack, "hooks.slack-gov.com": Slack,
	"discord.com": Discord, "discordapp.com": Discord, "ptb.discord.com": Discord, "canary.discord.com": Discord,
}

var defaultEvents = []client.EventType{client.HelpRequested, client.HelpRenewed, client.ActivityStuck, client.ControlUnattended}

// A URL may hold commas, so a comma or a semicolon parts two only where the next one begins.
var commaBeforeURL = regexp.MustCompile(`(?i)[,;]\s*(https?://)`)

// webhooks takes URLs from a flag or a variable, and from the file also their further settings.
func webhooks(field *[]Webhook) value {
	set := func(texts []string, _ string) error {
		*field = nil
		for text := range strings.FieldsSeq(commaBeforeURL.ReplaceAllString(strings.Join(texts, " "), " $1")) {
			if err := addWebhook(field, Webhook{URL: text}); err != nil {
				return err
			}
		}
		return nil
	}
	return value{form: several, set: set, setNode: func(f file, node *yaml.Node) error { return f.applyWebhooks(node, field) }}
}

func (f file) applyWebhooks(node *yaml.Node, all *[]Webhook) error {
	for _, item := range items(node) {
		var w Webhook
		if err := checkTag(item); err != nil {
			return f.errorAt(item, fmt.Errorf("notify: %w", err))
		}
		if item.Kind == yaml.ScalarNode {
			if w.URL = strings.TrimSpace(item.Value); w.URL == "" || isNull(item) {
				continue
			}
		} else if err := f.applyMapping(item, w.settings()); err != nil {
			return err
		}
		if err := addWebhook(all, w); err != nil {
			return f.errorAt(item, fmt.Errorf("notify: %w", err))
		}
	}
	return nil
}

func (w *Webhook) settings() []setting {
	return []setting{
		{key: "url", value: one(&w.URL, func(text, _ string) (string, error) { return text, nil })},
		{key: "secret", value: one(&w.Secret, optional(webhookSecret))},
		{key: "events", value: value{set: w.setEvents}},
		{key: "format", value: one(&w.Format, format)},
	}
}

// addWebhook checks the URL, and fills in what was left out.
func addWebhook(all *[]Webhook, w Webhook) error {
	if commaBeforeURL.MatchString(w.URL) { // or the first host would be sent the second's URL
		return fmt.Errorf("webhook %d has two URLs; give each a line of its own, after a dash", len(*all)+1)
	}
	if err := typed.Check(w.URL); err != nil {
		return fmt.Errorf("the URL of webhook %d: %w", len(*all)+1, err)
	}
	if strings.TrimRight(w.URL, `,;"'`) != w.URL {
		return fmt.Errorf("the URL of webhook %d ends in a comma, a semicolon or a quote; remove that", len(*all)+1)
	}
	u, err := url.Parse(w.URL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || strings.Contains(w.URL, " ") {
		return fmt.Errorf("webhook %d needs a URL such as https://ntfy.sh/TOPIC, without spaces", len(*all)+1)
	}
	if _, err := strconv.ParseUint(cmp.Or(u.Port(), "0"), 10, 16); err != nil {
		return fmt.Errorf("the port of webhook %d is above 65535", len(*all)+1)
	}
	w.Format = cmp.Or(w.Format, formatOfHost[strings.ToLower(u.Hostname())], Standard)
	if w.Format == Ntfy && strings.Trim(u.Path, "/") == "" {
		return fmt.Errorf("the URL of webhook %d lacks its topic, as in https://ntfy.sh/TOPIC", len(*all)+1)
	}
	if w.Events == nil {
		w.Events = defaultEvents
	}
	if i := slices.IndexFunc(*all, func(other Webhook) bool { return other.URL == w.URL && other.Format == w.Format }); i >= 0 {
		return fmt.Errorf("webhook %d repeats webhook %d; give it once, with all its events", len(*all)+1, i+1)
	}
	*all = append(*all, w)
	return nil
}

func (w *Webhook) setEvents(texts []string, dir string) error {
	var groups [][]client.EventType
	if err := list(&groups, eventTypes).set(texts, dir); err != nil {
		return err
	}
	if w.Events = slices.Concat(groups...); len(w.Events) == 0 {
		return errors.New("name at least one, or leave the key out for the usual ones")
	}
	return nil
}

// eventTypes returns the types that a name or a pattern, such as help.*, stands for. Routine ones must be named, since
// a flood of them can use up a chat's quota and so delay a call for help.
func eventTypes(pattern, _ string) ([]client.EventType, error) {
	types := slices.DeleteFunc(client.EventTypes(), func(t client.EventType) bool {
		matched, _ := path.Match(pattern, string(t)) // a broken pattern matches nothing
		return !matched || journal.Routine(t) && pattern != string(t)
	})
	if len(types) == 0 {
		return nil, withOddCharacter(fmt.Errorf("%q is none of %v; * is a wildcard, but not for action, navigation or download", pattern, client.EventTypes()), pattern)
	}
	return types, nil
}

// webhookSecret accepts what a receiver's library does, so that the same text gives both sides the same key.
func webhookSecret(text, _ string) (string, error) {
	if err := typed.Check(text); err != nil {
		return "", err
	}
	text += strings.Repeat("=", -len(strings.TrimPrefix(text, "whsec_"))&3) // padding is often lost in copying
	if _, err := standardwebhooks.NewWebhook(text); err != nil {
		return "", errors.New("it is not whsec_ and then base64; make one with `echo whsec_$(openssl rand -base64 32)`. A password or an ntfy token goes in the URL")
	}
	return text, nil
}

func format(text, _ string) (Format, error) {
	if f := Format(strings.ToLower(text)); slices.Contains([]Format{"", Standard, Ntfy, Slack, Discord}, f) {
		return f, nil
	}
	return "", isNot(text, "standard, ntfy, slack or discord")
}
