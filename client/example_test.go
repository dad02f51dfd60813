package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/screenrelay/screenrelay/client"
)

// A bot looks at its screen, and learns whether a person holds it. `screenrelay token --role agent` prints a token.
func Example() {
	screen := client.Client{URL: "http://127.0.0.1:6080", Token: os.Getenv("TOKEN")}.Screen("default")
	outcome, err := screen.Act(context.Background(), client.Batch{Actions: []client.Action{{Action: "screenshot"}}})
	if refusal, ok := errors.AsType[client.Error](err); ok && refusal.Code == "human_has_control" {
		fmt.Println("waiting for the hand-back")
		return
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(outcome.Results[0].PNG), "bytes")
}
