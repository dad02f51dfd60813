package lease

import "testing"

// FuzzLeaseFile checks that whatever another process writes is either damage, which locks the bot out,
// or a lease that survives being written again.
func FuzzLeaseFile(f *testing.F) {
	f.Add([]byte(`{"holder": "human", "viewer_id": "a", "since": 1798200000.25, "reason": "2FA", "epoch": 3, "private": true, "displaced": ["b"]}`))
	f.Add([]byte("\ufeff" + `{"holder": "agent", "viewer_id": null, "since": 1e300, "epoch": 18446744073709551615}`))
	f.Add([]byte(`{"holder": "hum`))
	f.Fuzz(func(t *testing.T, file []byte) {
		read := snapshotOf(file).lease()
		if read.Damage != "" {
			if !read.Human {
				t.Error("a damaged file lets the bot in")
			}
			return
		}
		written, err := encode(read)
		again := snapshotOf(written).lease()
		if err != nil || again.Damage != "" || again.Human != read.Human || again.ViewerID != read.ViewerID ||
			again.Private != read.Private || again.Epoch != read.Epoch || read.Epoch > maxEpoch {
			t.Errorf("%+v came back as %+v (%v)", read, again, err)
		}
	})
}
