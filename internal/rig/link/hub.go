package link

import (
	"bytes"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/screenrelay/screenrelay/internal/rig"
)

// HubIP is where servers in a hub listen, and where its links reach them.
const HubIP = "10.77.0.1"

// maxInTransit is more packets than any profile holds.
const maxInTransit = 1 << 14

// A Hub is a network for servers, with no way out but its links. It takes root, and ip(8).
type Hub struct {
	*rig.Network
	links int
}

// NewHub makes a hub that lasts until the test ends.
func NewHub(tb rig.TB) *Hub {
	tb.Helper()
	h := &Hub{Network: rig.NewNetwork(tb)}
	h.IP("address add " + HubIP + "/32 dev lo")
	return h
}

// A Link is a network for clients, and its paths from and to the hub.
type Link struct {
	*rig.Network
	Down, Up *Path

	profile Profile
}

// Attach adds a link that lasts until tb ends.
func (h *Hub) Attach(tb rig.TB, profile Profile, seed uint64) *Link {
	tb.Helper()
	h.links++
	l := &Link{Network: rig.NewNetwork(tb), Down: NewPath(profile, 2*seed), Up: NewPath(profile, 2*seed+1), profile: profile}
	device, client := fmt.Sprint("link", h.links), fmt.Sprintf("10.77.%d.2", h.links)
	near, far := openTUN(tb, h.Network, device), openTUN(tb, l.Network, device)
	h.IP("route add " + client + " dev " + device + " src " + HubIP)
	l.IP("address add "+client+"/32 dev "+device, "route add default dev "+device)

	var carriers sync.WaitGroup
	carriers.Go(func() { forward(near, l.Down, far) })
	carriers.Go(func() { forward(far, l.Up, near) })
	tb.Cleanup(func() {
		near.Close()
		far.Close()
		carriers.Wait()
	})
	return l
}

// Become changes the link in both directions.
func (l *Link) Become(profile Profile) {
	l.profile = profile
	l.Down.Become(profile)
	l.Up.Become(profile)
}

// StepDown lowers the rate, if the profile has a lower one.
func (l *Link) StepDown() {
	if lower := l.profile; lower.LowerRate > 0 {
		lower.Rate = lower.LowerRate
		l.Become(lower)
	}
}

func openTUN(tb rig.TB, network *rig.Network, name string) *os.File {
	tb.Helper()
	var fd int
	network.Do(func() {
		request, err := unix.NewIfreq(name)
		rig.Check(tb, err)
		request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
		if fd, err = unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0); err != nil {
			tb.Fatalf("/dev/net/tun: %v", err)
		}
		rig.Check(tb, unix.IoctlIfreq(fd, unix.TUNSETIFF, request))
	})
	// A long device queue leaves all dropping to the path, which counts it.
	network.IP("link set "+name+" addrgenmode none", fmt.Sprintf("link set %s txqueuelen %d up", name, maxInTransit))
	return os.NewFile(uintptr(fd), name)
}

// forward carries packets until the devices are closed.
func forward(from *os.File, path *Path, to *os.File) {
	type packet struct {
		data    []byte
		arrival time.Time
	}
	transit := make(chan packet, maxInTransit)
	go func() {
		defer close(transit)
		buffer := make([]byte, 2048)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			if arrival, arrives := path.Carry(n, time.Now()); arrives {
				transit <- packet{bytes.Clone(buffer[:n]), arrival}
			}
		}
	}()
	for p := range transit {
		time.Sleep(time.Until(p.arrival))
		_, _ = to.Write(p.data) // it fails only once the link is closed
	}
}
