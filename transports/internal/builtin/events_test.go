package builtin

import (
	"image"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/screenrelay/screenrelay/relay"
)

func TestEventsComeOutOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var sent, taken []uint32
		for n := range rapid.Uint32Range(1, 40).Draw(t, "events") {
			sent = append(sent, n+1)
		}
		var in inbox
		for _, n := range rapid.Permutation(slices.Repeat(sent, 2)).Draw(t, "arrivals") {
			if err := in.put(event{N: n, Text: "x"}); err != nil {
				t.Fatal(err)
			}
			for e, ok := in.take(); ok; e, ok = in.take() {
				taken = append(taken, e.N)
			}
		}
		if !slices.Equal(taken, sent) || len(in.waiting) > 0 || in.text != 0 {
			t.Fatalf("took %v, and %d events of %d bytes still wait", taken, len(in.waiting), in.text)
		}
	})
}

func TestInboxIsBounded(t *testing.T) {
	var in inbox
	if in.put(event{N: maxWaitingEvents + 1}) == nil {
		t.Error("an event far ahead was kept")
	}
	half := strings.Repeat("x", maxWaitingText/2+1)
	if err := in.put(event{N: 2, Text: half}); err != nil {
		t.Fatal(err)
	}
	if in.put(event{N: 3, Text: half}) == nil {
		t.Error("text beyond the limit was kept")
	}
}

func TestEachEventRestoresItsModifiers(t *testing.T) {
	var got []relay.Input
	h := inputState{send: func(_ uint64, input relay.Input) error { got = append(got, input); return nil }}
	perform := func(e event) {
		if err := h.perform(e); err != nil {
			t.Fatal(err)
		}
	}
	perform(event{Do: "press", Button: 2, X: 3, Y: 4, Modifiers: 2})
	h.letGo()
	perform(event{Do: "move", X: 5, Y: 6})
	perform(event{Do: "key", Keysym: 'c', Modifiers: 2})
	perform(event{Do: "modifiers", Modifiers: 2, Epoch: 1})

	control := relay.Key{Keysym: 0xffe3, Down: true}
	want := []relay.Input{
		control, relay.Pointer{At: image.Pt(3, 4), Buttons: 4},
		relay.ReleaseAll{},
		relay.Pointer{At: image.Pt(5, 6)},
		control, relay.Key{Keysym: 'c', Down: true}, relay.Key{Keysym: 'c'},
		control,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}
