package transports

import (
	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/transports/internal/wire"
)

func init() { picture.NewAppender = wire.NewAppender }
