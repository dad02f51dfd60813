package budget

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAReservationKeepsItsRoomUntilItStalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, began := New(100), time.Now()
		for range 2 {
			ctx, account := b.Open(t.Context())
			if err := account.Reserve(ctx, 50); err != nil {
				t.Fatal(err)
			}
			context.AfterFunc(ctx, account.Close)
		}
		ctx, late := b.Open(t.Context())
		defer late.Close()
		if err := late.Reserve(ctx, 1); err != nil || time.Since(began) != stallAfter {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
	})
}
