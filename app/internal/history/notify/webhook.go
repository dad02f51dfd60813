package notify

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/app/internal/statedir"
	"github.com/screenrelay/screenrelay/app/internal/typed"
	"github.com/screenrelay/screenrelay/client"
)

// attemptPatience is the least that Standard Webhooks recommends.
const attemptPatience = 15 * time.Second

// testEvent is in no journal.
const testEvent client.EventType = "webhook.test"

// A Webhook is one receiver, which all screens share.
type Webhook struct {
	Name string // its place in the settings, and its format; the URL may be a secret

	settings  config.Webhook
	instance  string
	signer    *standardwebhooks.Webhook
	transport http.RoundTripper // not a client, which would follow a redirect with the link
}

// Webhooks prepares the webhooks of the relay that serves from dir.
func Webhooks(settings []config.Webhook, dir statedir.Dir) ([]*Webhook, error) {
	instance, err := dir.Instance()
	if err != nil {
		return nil, err
	}
	// Events are rare, and a connection kept since the last one may have died unnoticed.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, TLSHandshakeTimeout: attemptPatience}
	var all []*Webhook
	for i, s := range settings {
		w := &Webhook{Name: fmt.Sprintf("%d (%s)", i+1, s.Format), settings: s, instance: instance, transport: transport}
		if s.Secret != "" {
			w.signer, err = standardwebhooks.NewWebhook(s.Secret)
		} else {
			w.signer, err = ownSigner(dir)
		}
		if err != nil {
			return nil, fmt.Errorf("the secret of webhook %s: %w", w.Name, err)
		}
		all = append(all, w)
	}
	return all, nil
}

func ownSigner(dir statedir.Dir) (*standardwebhooks.Webhook, error) {
	secret, err := dir.WebhookSecret()
	if err != nil {
		return nil, err
	}
	if err := typed.Check(secret); err != nil {
		return nil, fmt.Errorf("%s: %w", dir.WebhookSecretFile(), err)
	}
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, fmt.Errorf("%s does not hold whsec_ and then base64; delete it to get a new one", dir.WebhookSecretFile())
	}
	return signer, nil
}

// Test makes one attempt to deliver a message that leads to link.
func (w *Webhook) Test(ctx context.Context, link string) error {
	if failed := w.send(ctx, client.Event{Type: testEvent, Time: client.TimeOf(time.Now()), ID: rand.Text()}, Links{URL: link}); failed != nil {
		return failed
	}
	return nil
}

// send makes one attempt.
func (w *Webhook) send(ctx context.Context, e client.Event, links Links) *failure {
	ctx, cancel := context.WithTimeout(ctx, attemptPatience)
	defer cancel()
	request, err := w.request(ctx, notice{Event: e, Instance: w.instance, URL: links.URL, LiveURL: links.Live, PageURL: e.URL})
	if err != nil {
		return &failure{why: "no request can be made of the event", final: true}
	}
	response, err := w.transport.RoundTrip(request)
	if err != nil {
		return unanswered(err)
	}
	defer response.Body.Close()
	return judge(response)
}

func (w *Webhook) request(ctx context.Context, n notice) (*http.Request, error) {
	p, err := formats[w.settings.Format](n)
	if err != nil {
		return nil, err
	}
	id, now := n.messageID(), time.Now()
	signature, err := w.signer.Sign(id, now, p.body)
	if err != nil {
		return nil, err
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, w.settings.URL, bytes.NewReader(p.body))
	if err != nil {
		return nil, err
	}
	r.Header = p.header
	r.Header.Set("User-Agent", "screenrelay")
	r.Header.Set(standardwebhooks.HeaderWebhookID, id)
	r.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	r.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	if user := r.URL.User; user != nil {
		password, _ := user.Password()
		r.SetBasicAuth(user.Username(), password)
	}
	if query := r.URL.Query(); w.settings.Format == config.Discord && !query.Has("wait") {
		query.Set("wait", "true") // or Discord reports no failure to store the message
		r.URL.RawQuery = query.Encode()
	}
	return r, nil
}

// A notice is the data of a request.
type notice struct {
	client.Event
	Instance string `json:"instance"`
	URL      string `json:"url,omitempty"` // always leads to the relay, so a receiver can pass it on to a person
	LiveURL  string `json:"live_url,omitempty"`
	PageURL  string `json:"page_url,omitempty"` // the event's own URL, which a web page chose
}

// messageID depends on the time too, since a journal that was deleted counts from 1 again.
func (n notice) messageID() string {
	return "msg_" + digest(n.Instance, n.Screen, n.Seq, n.Time.UnixMilli(), n.ID)
}

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return fmt.Sprintf("%x", sum[:16])
}
