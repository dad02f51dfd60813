package picture

import (
	"image"

	"github.com/screenrelay/screenrelay/rfb"
)

// NewTranscoder returns a transcoder for a viewer that has no picture yet. Package relay sets it, as it does FeedOf.
var NewTranscoder func(Profile) Transcoder

// A Transcoder plans one viewer's updates from pictures that come from no live screen. Its caller keeps the time.
// A budget is the size to aim for in each update, in bytes: the smaller, the coarser new photos are. 0 is no limit.
type Transcoder interface {
	// Show returns the updates that bring the viewer to a picture, which differs from the last only within changed.
	Show(p *rfb.Picture, changed image.Rectangle, budget int) []Update
	// Sharpen returns an update that takes the photos a step towards exact. The viewer's picture must not be Exact.
	Sharpen(budget int) Update
	// Sharpness is that of the worst part of the viewer's picture.
	Sharpness() Sharpness
	// Forget makes the next Show send all of its picture.
	Forget()
}

// Sharpness says how true a viewer's photos are.
type Sharpness uint8

const (
	Coarse Sharpness = iota
	Sharp            // at the profile's quality
	Exact
)

// NewAppender returns the means to write one viewer's updates, in order, as operations of the built-in viewer.
// Package transports sets it.
var NewAppender func() func(out []byte, u Update) []byte

// BuiltinProfile is what the built-in viewer decodes. Its quality is the lowest with full chroma.
var BuiltinProfile = Profile{Quality: 79, Glyphs: true, Photo: WebP, Shrink: 1}
