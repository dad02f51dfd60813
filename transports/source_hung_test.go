package transports_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/transports"
)

func TestClosingAHungCommandLeavesNothingOfIt(t *testing.T) {
	source, err := transports.ParseSource(`exec:sh -c 'trap "" TERM; echo $$; exec sleep 60' & wait`)
	rig.Check(t, err)
	conn, err := source.Dial(t.Context())
	rig.Check(t, err)
	var pid int
	_, err = fmt.Fscanln(conn, &pid)
	rig.Check(t, err)
	rig.Check(t, conn.Close())
	rig.Eventually(t, "its child to end", func() bool {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}
