package relay

import (
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/relay/internal/patch"
)

func init() { picture.NewTranscoder = patch.NewTranscoder }
