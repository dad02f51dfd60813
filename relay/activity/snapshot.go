package activity

import "image"

// A Snapshot is the screen at one moment. It copies nothing until Image is called.
type Snapshot interface {
	Size() image.Point
	// Serial is equal only for snapshots of the same pixels of the same screen.
	Serial() uint64
	// Image returns a copy that the caller owns.
	Image() *image.RGBA
	// Keep returns an id by which to compare later pictures with this one.
	Keep() (id string)
}
