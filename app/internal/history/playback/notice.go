package playback

import (
	"slices"

	"github.com/screenrelay/screenrelay/rfb"
)

// showsNotice recognises a stand-in for the screen in a file that does not mark them: a black or dimmed picture, with a
// line of grey text on a band across its middle. The bands are where releases have drawn them, and must never change.
func showsNotice(p *rfb.Picture) bool {
	centred, onGrid := max(0, (p.Size.Y-72)/2), (p.Size.Y-1)/2/64*64
	return hasBanner(p, centred, centred+72) || hasBanner(p, onGrid, onGrid+64)
}

func hasBanner(p *rfb.Picture, top, bottom int) bool {
	const (
		backdrop = 0x202020
		bright   = 0x808080 // a dimmed pixel has none of these bits, even after JPEG
		rgb      = 0xFFFFFF
	)
	from, to := top*p.Size.X, min(bottom, p.Size.Y)*p.Size.X
	band := p.Pix[from:to]
	isBright := func(pixel uint32) bool { return pixel&bright != 0 }
	return len(band) > 0 &&
		!slices.ContainsFunc(band[:p.Size.X], func(pixel uint32) bool { return pixel&rgb != backdrop }) &&
		!slices.ContainsFunc(p.Pix[:from], isBright) && !slices.ContainsFunc(p.Pix[to:], isBright) &&
		!slices.ContainsFunc(band, func(pixel uint32) bool { return pixel&rgb != pixel&0xFF*0x010101 || pixel&rgb < backdrop }) &&
		slices.ContainsFunc(band, isBright)
}
