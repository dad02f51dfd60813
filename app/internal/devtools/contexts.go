package devtools

import "slices"

// maxKept is how many browser contexts of past clients remain when a client makes a new one.
const maxKept = 16

// watchContexts takes over from Chromium the ending of browser contexts with their client, which would destroy at a
// takeover the very page that the person came for. It returns what must see the command's answer.
func (h *Hub) watchContexts(c *client, command *Command) func(Message) {
	switch {
	case command.Method == "Target.createBrowserContext" && command.isSet("disposeOnDetach"):
		command.set("disposeOnDetach", false)
		for ; len(h.kept) > maxKept; h.kept = h.kept[1:] {
			h.issue(c.root, disposal(h.kept[0]))
		}
		return func(m Message) {
			switch id := detailsOf(m.Result).BrowserContextID; {
			case id == "":
			case c.ended(): // nobody has heard of it
				h.send(h.own, disposal(id).Command, nil)
			default:
				c.contexts = append(c.contexts, id)
			}
		}
	case command.Method == "Target.disposeBrowserContext":
		id := command.Text("browserContextId")
		return func(m Message) {
			if isIt := func(other string) bool { return other == id }; m.Error == nil {
				c.contexts, h.kept = slices.DeleteFunc(c.contexts, isIt), slices.DeleteFunc(h.kept, isIt)
			}
		}
	}
	return func(Message) {}
}

func (h *Hub) disposeContexts(c *client) {
	for _, id := range c.contexts {
		h.issue(c.root, disposal(id))
	}
	c.contexts = nil
}

func disposal(id string) request {
	return request{Command: NewCommand("Target.disposeBrowserContext", map[string]any{"browserContextId": id})}
}
