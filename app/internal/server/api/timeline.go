package api

import (
	"cmp"
	"errors"
	"maps"
)

const defaultBuckets, maxBuckets = 500, 2000

func timeline(c *call) error {
	query := c.r.URL.Query()
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" }) // as a form leaves them
	buckets, bucketsErr := numberIn(query, "buckets")
	since, sinceErr := timeIn(query, "since")
	until, untilErr := timeIn(query, "until")
	if err := errors.Join(bucketsErr, sinceErr, untilErr); err != nil {
		return err
	}
	if buckets = cmp.Or(buckets, new(uint64(defaultBuckets))); *buckets < 1 || *buckets > maxBuckets {
		return badRequest("buckets must be 1 to %d", maxBuckets)
	}
	if !until.IsZero() && until.Before(since) {
		return badRequest("until is before since")
	}
	line, err := c.screen.History.Playback().Timeline(c.r.Context(), since, until, int(*buckets))
	line.Recording = c.screen.Records
	return c.replyUnless(line, err)
}
