package api

import (
	"errors"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/client"
)

const epochHeader = "Screenrelay-Epoch"

func capture(c delivery) error {
	query := c.r.URL.Query()
	epoch, epochErr := numberIn(query, "epoch")
	width, widthErr := sideIn(query, "width")
	height, heightErr := sideIn(query, "height")
	region, regionErr := regionIn(query)
	if err := errors.Join(epochErr, widthErr, heightErr, regionErr); err != nil {
		return err
	}
	picture, now, err := c.screen.Agent.Capture(c.ctx, c.account, epoch, agent.Box{Width: width, Height: height}, region)
	if err != nil {
		return err
	}
	c.w.Header().Set(epochHeader, strconv.FormatUint(now, 10))
	c.w.Header().Set("Screenrelay-Capture", picture.ID)
	return c.send("image/png", len(picture.PNG), func(w io.Writer) { _, _ = w.Write(picture.PNG) })
}

func act(c delivery) error {
	var batch client.VendorBatch
	if err := c.read(&batch); err != nil {
		return err
	}
	outcome, err := c.screen.Agent.Perform(c.ctx, c.account, batch)
	if err != nil {
		return err
	}
	c.w.Header().Set(epochHeader, strconv.FormatUint(outcome.Epoch, 10))
	return c.sendOutcome(outcome)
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
