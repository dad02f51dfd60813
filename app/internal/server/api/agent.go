package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/screenrelay/screenrelay/app/internal/agent"
	"github.com/screenrelay/screenrelay/app/internal/agent/mcpserver"
	"github.com/screenrelay/screenrelay/app/internal/history/deeds"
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
	look := c.screen.Agent.Begin("screenshot")
	if look.Idle = true; region != nil {
		look.Name = "zoom"
	}
	picture, now, err := c.screen.Agent.Capture(c.ctx, c.account, epoch, agent.Box{Width: width, Height: height}, region)
	look.Err = err
	if c.witness(look); err != nil {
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
	outcome, err := c.screen.Agent.Perform(c.ctx, c.account, batch, c.witness)
	if err != nil {
		return err
	}
	c.w.Header().Set(epochHeader, strconv.FormatUint(outcome.Epoch, 10))
	return c.sendOutcome(outcome)
}

// witness notes in the journal what the bot has done in this call. An error gains the code that the bot is given.
func (c *call) witness(deed deeds.Action) {
	if deed.Via = deeds.HTTP; mcpserver.Made(c.r) {
		deed.Via = deeds.MCP
	}
	if errors.Is(deed.Err, context.Canceled) {
		deed.Err = errInterrupted
	} else if deed.Err != nil {
		problem := problemFor(deed.Err)
		deed.Err = fmt.Errorf("%s: %s", problem.Code, problem.Message)
	}
	c.screen.Deeds.Action(deed)
}

var errInterrupted = errors.New("interrupted: the bot hung up, or the screen was closed")

// fileActions are the journal's names for what changes the folder.
var fileActions = map[string]string{http.MethodPut: "put_file", http.MethodDelete: "delete_file"}

// witnessFiles does work on the folder, which is an action if it is the bot's and changes a file.
func (c *call) witnessFiles(work func() error) error {
	name, changes := fileActions[c.r.Method]
	if !changes {
		return work()
	}
	deed := c.screen.Agent.Begin(name)
	deed.File, deed.Err = c.r.PathValue("file"), work()
	c.witness(deed)
	return deed.Err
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
