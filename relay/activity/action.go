package activity

// Action is what the wait for its result needs to know of an action of the bot.
type Action struct {
	// Direct says that the screen's first reaction is the result, as with typing or scrolling. A click or Enter may start more.
	Direct bool
	// Keys says that it is of the keyboard, so a caret under the pointer is not what it was for.
	Keys bool
	// Follows says that it was sent together with the action before, so that the next picture answers both.
	Follows bool
	// Optional says that it need not change the picture, so it is no sign of a stuck bot.
	Optional bool
}
