package stock

import (
	"context"

	"github.com/screenrelay/screenrelay/internal/picture"
	"github.com/screenrelay/screenrelay/rfb"
)

func (s *session) writeLoop(ctx context.Context) error {
	for {
		select {
		case <-s.feed.Ready():
		case notice := <-s.viewer.Notices():
			if err := s.writeNotice(notice); err != nil {
				return err
			}
		case <-ctx.Done():
			return nil
		}
		for more := true; more; {
			var err error
			if more, err = s.writeNext(); err != nil {
				return err
			}
		}
	}
}

// writeNext sends one update if the viewer wants one and there is one.
func (s *session) writeNext() (more bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.owesBell.Swap(false) {
		return true, s.writeLocked(bell)
	}
	if err := s.reportLocked(); err != nil {
		return false, err
	}
	if !s.streaming && !s.requested.Load() {
		return false, nil
	}
	if s.owesScancodes {
		s.owesScancodes = false
		s.requested.Store(false)
		return true, s.sendLocked(s.encoder.finish(rfb.AppendEmptyRect(oneRectangle(), rfb.EncodingQEMUKey)))
	}
	update := picture.Update{Size: s.size}
	if !s.owesSize.Swap(false) {
		var ok bool
		if update, ok = s.feed.Next(); !ok {
			return false, nil
		}
	}
	message := s.encodeLocked(update)
	if message == nil {
		return true, nil
	}
	s.requested.Store(false)
	return true, s.sendLocked(message)
}

// encodeLocked returns nil for an update that the viewer has no encoding for.
func (s *session) encodeLocked(u picture.Update) []byte {
	switch {
	case u.Patch != nil:
		return u.Patch.Bytes(s.boxed)
	case u.Cursor != nil && s.can.cursor != 0:
		return s.encoder.finish(rfb.AppendCursor(oneRectangle(), *u.Cursor, s.can.cursor, s.format))
	case u.Title != nil && s.can.title:
		return s.encoder.finish(rfb.AppendDesktopName(oneRectangle(), *u.Title))
	case u.Cursor != nil || u.Title != nil:
		return nil
	}
	s.size = u.Size
	if s.can.extendedSize {
		return s.encoder.finish(rfb.AppendExtendedDesktopSize(oneRectangle(), s.size, rfb.ResizeByServer, rfb.ResizeDone))
	}
	return s.encoder.finish(rfb.AppendDesktopSize(oneRectangle(), s.size))
}

func oneRectangle() []byte { return rfb.AppendUpdateHeader(nil, 1) }

// sendLocked writes a message that the viewer will acknowledge.
func (s *session) sendLocked(message []byte) error {
	s.sent.Store(s.feed.Sent(len(message)))
	return s.writeLocked(message)
}

func (s *session) write(message []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writeLocked(message)
}

func (s *session) writeLocked(message []byte) error {
	n, err := s.conn.Write(message)
	s.feed.Wrote(s.over, n)
	return err
}
