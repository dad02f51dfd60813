package glass

import "image"

// ShotOf lets a picture that came from elsewhere, such as a frame of a video, be judged as the glass is.
func ShotOf(picture *image.RGBA) Shot {
	shot := Shot{area: picture.Rect}
	for y := range picture.Rect.Dy() {
		row := make([]byte, 0, 4*picture.Rect.Dx())
		for rgb := picture.Pix[y*picture.Stride:][:cap(row)]; len(rgb) > 0; rgb = rgb[4:] {
			row = append(row, rgb[2], rgb[1], rgb[0], 0)
		}
		shot.rows = append(shot.rows, row)
	}
	return shot
}
