package playback

import "image"

type header struct {
	Key, Notice, Sharpens bool
	Changed               image.Rectangle
}

func headerOf([]byte) (header, bool) { return header{}, false }
