package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Reporter, such as a test, hears of each breach.
type Reporter interface {
	Errorf(format string, args ...any)
}

// Transport checks each call that it passes on to next.
func (c *Contract) Transport(t Reporter, next http.RoundTripper) http.RoundTripper {
	return transport{c, t, next}
}

type transport struct {
	*Contract
	t    Reporter
	next http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err == nil {
		t.Check(t.t, response)
	}
	return response, err
}

var (
	pages = regexp.MustCompile(`^/($|screens/|static/)`) // the viewer's, which are not of the API
	// Any answer may have these headers, undescribed.
	ordinary = regexp.MustCompile(`^((Access-Control|Sec|X)-.*|Content-(Type|Length|Security-Policy)|Accept-Ranges|Cache-Control|Connection|Date|Referrer-Policy|Vary)$`)
	// A request's other headers are not for the relay's routes.
	ofTheAPI = regexp.MustCompile(`^(Mcp-|Idempotency-|Screenrelay-|If-)`)
	// unrouted is the schema of an answer to what the document does not describe.
	unrouted = json.RawMessage(`{"$ref":"#/components/schemas/Error"}`)
)

// Check checks an answer, its body as that is read, and its request if the relay accepted that. Tests send bad ones on purpose.
func (c *Contract) Check(t Reporter, response *http.Response) {
	request, accepted := response.Request, response.StatusCode < http.StatusBadRequest
	report := func(err error) {
		if err != nil {
			t.Errorf("%s %s got %s, against the OpenAPI document: %v", request.Method, request.URL.Path, response.Status, err)
		}
	}
	switch o := c.operationOf(request); {
	case o != nil:
		report(c.checkAnswer(o, response, report))
		if accepted {
			c.succeeded.Store(o.OperationID, true)
			report(errors.Join(c.checkParameters(o, request), c.checkBody(o, request)))
		}
	case pages.MatchString(request.URL.Path):
	case accepted:
		report(errors.New("it has no such operation"))
	default:
		watchWhole(response, func(text []byte) { report(c.schemas.checkJSON(unrouted, text)) })
	}
}

func (c *Contract) checkAnswer(o *operation, response *http.Response, later func(error)) error {
	described, known := o.Responses[strconv.Itoa(response.StatusCode)]
	if !known {
		return errors.New("it has no such status")
	}
	if response.StatusCode == http.StatusSwitchingProtocols {
		return nil
	}
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	switch content, known := described.Content[kind]; {
	case !known && (kind != "" || len(described.Content) > 0):
		return fmt.Errorf("it has no content of the type %q", kind)
	case kind == "application/json":
		watchWhole(response, func(text []byte) { later(c.schemas.checkJSON(content.Schema, text)) })
	case content.Events != nil:
		watchEvents(response, func(kind string, data []byte) {
			if schema := content.Events[kind]; schema == nil {
				later(fmt.Errorf("it has no event %q", kind))
			} else {
				later(c.schemas.checkJSON(schema, data))
			}
		})
	}
	return c.checkHeaders(described.Headers, response.Header.Clone())
}

func (c *Contract) checkHeaders(described map[string]parameter, rest http.Header) (faults error) {
	for name, header := range described {
		if value := rest.Get(name); value == "" && header.Required {
			faults = errors.Join(faults, fmt.Errorf("the header %s is missing", name))
		} else if value != "" && header.Schema != nil {
			faults = errors.Join(faults, c.schemas.checkParameter(header.Schema, value))
		}
		rest.Del(name)
	}
	for name := range rest {
		if !ordinary.MatchString(name) {
			faults = errors.Join(faults, fmt.Errorf("it has no header %s", name))
		}
	}
	return faults
}

func (c *Contract) checkParameters(o *operation, request *http.Request) (faults error) {
	check := func(in, name, value string) {
		i := slices.IndexFunc(o.Parameters, func(p parameter) bool { return p.In == in && strings.EqualFold(p.Name, name) })
		if i < 0 {
			faults = errors.Join(faults, fmt.Errorf("it takes no %s in the %s", name, in))
		} else if value != "" {
			faults = errors.Join(faults, c.schemas.checkParameter(o.Parameters[i].Schema, value))
		}
	}
	query, _ := url.ParseQuery(strings.ReplaceAll(request.URL.RawQuery, "+", "%2B")) // only in a form is that a space
	for name, values := range query {
		if !slices.Contains(c.queryKeys, name) {
			check("query", name, values[0])
		}
	}
	for name, values := range request.Header {
		if ofTheAPI.MatchString(name) {
			check("header", name, values[0])
		}
	}
	return faults
}

// checkBody passes over a stream, which cannot be read again.
func (c *Contract) checkBody(o *operation, request *http.Request) error {
	switch sent := request.Body != nil && request.Body != http.NoBody; {
	case !sent && o.RequestBody != nil && o.RequestBody.Required:
		return errors.New("it requires a body")
	case !sent:
		return nil
	case o.RequestBody == nil:
		return errors.New("it takes no body")
	}
	content, isJSON := o.RequestBody.Content["application/json"]
	if !isJSON || request.GetBody == nil {
		return nil
	}
	body, _ := request.GetBody() // it is in memory
	text, _ := io.ReadAll(body)
	return c.schemas.checkJSON(content.Schema, text)
}
