package deploy

import (
	"net/netip"
	"os"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/screenrelay/screenrelay/internal/rig"
)

type ipBlock struct {
	CIDR   netip.Prefix
	Except []netip.Prefix
}

func (b ipBlock) admits(address netip.Addr) bool {
	return b.CIDR.Contains(address) && !slices.ContainsFunc(b.Except, func(p netip.Prefix) bool { return p.Contains(address) })
}

// No test has a network plugin, so this one reads the screens' NetworkPolicy as one would.
func TestAScreensPodMayReachOnlyTheInternet(t *testing.T) {
	file, err := os.Open("kubernetes-screens.yaml")
	rig.Check(t, err)
	defer file.Close()
	type peer struct {
		Block ipBlock `yaml:"ipBlock"`
	}
	var policy struct {
		Kind string
		Spec struct{ Egress []struct{ To []peer } }
	}
	for documents := yaml.NewDecoder(file); policy.Kind != "NetworkPolicy"; {
		rig.Check(t, documents.Decode(&policy))
	}
	var peers []peer
	for _, rule := range policy.Spec.Egress {
		peers = append(peers, rule.To...)
	}
	for address, want := range map[string]bool{
		"203.0.113.1": true, "2001:db8::1": true,
		"10.96.0.1": false, "172.20.0.1": false, "192.168.0.1": false, "100.100.100.200": false, "fd00:ec2::254": false,
		"169.254.169.254": false, "168.63.129.16": false, "192.0.0.192": false, "198.18.0.1": false, "240.10.0.1": false,
	} {
		if got := slices.ContainsFunc(peers, func(p peer) bool { return p.Block.admits(netip.MustParseAddr(address)) }); got != want {
			t.Errorf("%s is allowed: %v", address, got)
		}
	}
}
