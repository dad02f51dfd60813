package keymap

import (
	"context"
	"errors"
	"fmt"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"
)

// The numbers from which an X server gives extensions theirs.
const firstExtensionEvent, lastExtensionEvent = 64, 127

func init() {
	// xfixes.Init would write this map while other connections read it. No other extension's events are asked for.
	for number := firstExtensionEvent; number <= lastExtensionEvent; number++ {
		xgb.NewEventFuncs[number] = xfixes.SelectionNotifyEventNew
	}
}

// WatchCopies calls copied, on the display's own goroutine, whenever a program takes the clipboard. Over RFB, Xvnc reports only
// text, and no picture or file.
func (d *Display) WatchCopies(ctx context.Context, copied func()) error {
	defer d.closeAtEndOf(ctx)()
	d.copied.Store(&copied)
	err := d.useFixes()
	if err == nil {
		err = xfixes.SelectSelectionInputChecked(d.x, d.root, d.atoms.clipboard, xfixes.SelectionEventMaskSetSelectionOwner).Check()
	}
	if err != nil {
		return fmt.Errorf("watching the clipboard: %w", err)
	}
	return nil
}

// useFixes readies the extension XFIXES.
func (d *Display) useFixes() error {
	const name = "XFIXES"
	if _, ready := d.x.Extensions[name]; ready {
		return nil
	}
	extension, err := xproto.QueryExtension(d.x, uint16(len(name)), name).Reply()
	if err != nil || !extension.Present {
		return errors.Join(errors.New("the X server lacks "+name), err)
	}
	d.x.ExtLock.Lock()
	d.x.Extensions[name] = extension.MajorOpcode
	d.x.ExtLock.Unlock()
	_, err = xfixes.QueryVersion(d.x, 1, 0).Reply()
	return err
}

func (d *Display) noteCopy(event xgb.Event) {
	// The bits outside the mask number the client that made a window. They are 0 for none, and for Xvnc's own,
	// which holds what a VNC client has pasted.
	change, ok := event.(xfixes.SelectionNotifyEvent)
	if copied := d.copied.Load(); ok && copied != nil && uint32(change.Owner)&^d.setup.ResourceIdMask != 0 {
		(*copied)()
	}
}
