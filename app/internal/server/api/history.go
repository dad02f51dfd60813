package api

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/screenrelay/screenrelay/app/internal/history/journal"
	"github.com/screenrelay/screenrelay/client"
)

const defaultPage, maxPage = 100, 1000 // events

func history(c *call) error {
	query := c.r.URL.Query()
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" }) // as a form leaves them
	search, searchErr := searchIn(query)
	limit, limitErr := numberIn(query, "limit")
	if err := errors.Join(searchErr, limitErr); err != nil {
		return err
	}
	if limit = cmp.Or(limit, new(uint64(defaultPage))); *limit < 1 || *limit > maxPage {
		return badRequest("limit must be 1 to %d", maxPage)
	}
	if search.Before == 0 && (search.Until.IsZero() || search.Until.After(time.Now())) {
		c.screen.Agent.Diaries.Await(c.r.Context())
	}
	page := client.History{Events: []client.Event{}, Next: search.After}
	for e, err := range c.screen.History.Journal.Find(search) {
		if err != nil {
			return err
		}
		if page.Events, page.Next = append(page.Events, e), max(page.Next, e.Seq); len(page.Events) == int(*limit) {
			break
		}
	}
	if search.Backward {
		slices.Reverse(page.Events)
	}
	return c.reply(page)
}

func searchIn(query url.Values) (journal.Query, error) {
	after, afterErr := numberIn(query, "after")
	before, beforeErr := numberIn(query, "before")
	last, lastErr := flagIn(query, "last")
	since, sinceErr := timeIn(query, "since")
	until, untilErr := timeIn(query, "until")
	types, typesErr := typesIn(query)
	search := journal.Query{After: *cmp.Or(after, new(uint64)), Since: since, Until: until, Types: types, Backward: last}
	if before != nil {
		search.Before, search.Backward = max(*before, 1), true // to the journal, 0 is no bound
	}
	return search, errors.Join(afterErr, beforeErr, lastErr, sinceErr, untilErr, typesErr)
}

// typesIn refuses a misspelt type, whose empty page would say that nothing had happened.
func typesIn(query url.Values) (types []client.EventType, err error) {
	known := client.EventTypes()
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(query["type"], ","), ",", " ")) {
		t := client.EventType(name)
		if !slices.Contains(known, t) {
			return nil, badRequest("type %.40q is none of %v", name, known)
		}
		if !slices.Contains(types, t) {
			types = append(types, t)
		}
	}
	return types, nil
}

// timeIn returns the zero time if the query has no such parameter.
func timeIn(query url.Values, name string) (time.Time, error) {
	if !query.Has(name) {
		return time.Time{}, nil
	}
	at, err := time.Parse(time.RFC3339, strings.ReplaceAll(query.Get(name), " ", "+")) // a zone's + that was not escaped
	if err != nil {
		return at, badRequest("%s must be a time such as 2026-12-25T03:12:00Z", name)
	}
	return at, nil
}
