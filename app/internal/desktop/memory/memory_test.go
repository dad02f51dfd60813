package memory

import (
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestTheTightestFigureCounts(t *testing.T) {
	const meminfo = "MemTotal:  8 kB\nMemFree:  1 kB\nMemAvailable:  4 kB\n"
	for name, c := range map[string]struct {
		files map[string]string
		want  figures
	}{
		"nothing to read": {nil, figures{Unknown, Unknown}},
		"no limit": {map[string]string{
			"proc/meminfo": meminfo, "proc/7/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n", "sys/fs/cgroup/memory.current": "9\n",
		}, figures{4096, 8192}},
		"a parent's limit, less what cannot be reclaimed": {map[string]string{
			"proc/meminfo": meminfo, "proc/7/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/memory.max": "1000\n",
			"sys/fs/cgroup/a/memory.current": "900\n", "sys/fs/cgroup/a/memory.stat": "active_file 7\ninactive_file 200\n",
		}, figures{300, 1000}},
		"a container under version 1, over its limit": {map[string]string{
			"proc/meminfo": meminfo, "proc/7/cgroup": "4:cpu,memory:/docker/x\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n", "sys/fs/cgroup/memory/memory.usage_in_bytes": "1100\n",
		}, figures{0, 1000}},
	} {
		root, dir := fstest.MapFS{"proc/self": {Mode: fs.ModeSymlink, Data: []byte("7")}}, t.TempDir()
		for path, text := range c.files {
			root[path] = &fstest.MapFile{Data: []byte(text)}
		}
		rig.Check(t, os.CopyFS(dir, root))
		if got := measure(dir); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
	if own := Share(os.Getpid()); own < 1<<18 || own > Limit() {
		t.Errorf("this process takes %d bytes of %d", own, Limit())
	}
}
