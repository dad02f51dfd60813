package agent

import "github.com/screenrelay/screenrelay/client"

func planOpenURL(*performer, client.Action) (step, error) {
	return nil, badInput("open_url is not built yet")
}
