package api

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/screenrelay/screenrelay/internal/agent"
)

const epochHeader = "Screenrelay-Epoch"

func capture(c *call) error {
	query := c.r.URL.Query()
	epoch, epochErr := numberIn(query, "epoch")
	width, widthErr := sideIn(query, "width")
	height, heightErr := sideIn(query, "height")
	region, regionErr := regionIn(query)
	if err := errors.Join(epochErr, widthErr, heightErr, regionErr); err != nil {
		return err
	}
	picture, now, err := agent.Capture(c.r.Context(), c.screen, epoch, agent.Box{Width: width, Height: height}, region)
	if err != nil {
		return err
	}
	c.w.Header().Set("Content-Type", "image/png")
	c.w.Header().Set("Content-Length", strconv.Itoa(len(picture.PNG)))
	c.w.Header().Set(epochHeader, strconv.FormatUint(now, 10))
	c.w.Header().Set("Screenrelay-Capture", picture.ID)
	_, _ = c.w.Write(picture.PNG) // fails only if the client has gone
	return nil
}

func act(c *call) error {
	var batch agent.Batch
	if err := c.read(&batch); err != nil {
		return err
	}
	outcome, err := agent.Perform(c.r.Context(), c.screen, batch)
	if err != nil {
		return err
	}
	c.w.Header().Set(epochHeader, strconv.FormatUint(outcome.Epoch, 10))
	return c.reply(outcome)
}

// numberIn returns nil if the query has no such parameter.
func numberIn(query url.Values, name string) (*uint64, error) {
	if !query.Has(name) {
		return nil, nil
	}
	number, err := strconv.ParseUint(query.Get(name), 10, 63)
	if err != nil {
		return nil, badRequest("%s must be a whole number", name)
	}
	return &number, nil
}

func sideIn(query url.Values, name string) (int, error) {
	side, err := numberIn(query, name)
	if side == nil {
		return 0, err
	}
	return int(*side), nil
}

func regionIn(query url.Values) (corners []float64, err error) {
	if !query.Has("region") {
		return nil, nil
	}
	for text := range strings.SplitSeq(query.Get("region"), ",") {
		corner, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return nil, badRequest("region must be four numbers: left,top,right,bottom")
		}
		corners = append(corners, corner)
	}
	return corners, nil
}
