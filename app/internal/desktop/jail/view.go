package jail

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Where things are inside.
const (
	Desktop = "/screen"
	Profile = "/profile"
	home    = "/home/screen"
	program = "/run/screenrelay"
)

// systemPaths are shown if they exist. /etc is named piece by piece, since the rest may hold secrets that anyone may read.
var systemPaths = slices.Concat(
	strings.Fields("/usr /bin /sbin /lib /lib32 /lib64 /opt/google /var/cache/fontconfig /sys/devices/system/cpu"),
	under("/etc", `alternatives ld.so.cache os-release localtime timezone locale.alias mime.types
		hosts host.conf resolv.conf nsswitch.conf gai.conf services protocols
		ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates crypto-policies pki/ca-trust pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf
		X11 xdg fonts gtk-3.0 dbus-1 chromium chromium.d opt/chrome
		profile bash.bashrc bashrc inputrc terminfo shells`))

func under(dir, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// ownPaths are what the inside has to itself, and so cannot be given from outside.
var ownPaths = []string{Desktop, Profile, home, program, "/proc", "/dev", "/tmp/.X11-unix", "/etc/passwd", "/etc/group", "/etc/machine-id"}

func holds(dir, path string) bool {
	return dir == path || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

func overlaps(a, b string) bool { return holds(a, b) || holds(b, a) }

// system returns bubblewrap's arguments for all that the inside sees of this machine, and for its private /tmp and the like.
func (j Jail) system() ([]string, error) {
	args := strings.Fields("--proc /proc --dev /dev --perms 1777 --tmpfs /dev/shm --perms 1777 --tmpfs /tmp --perms 1777 --dir /tmp/.X11-unix " +
		"--perms 1777 --tmpfs /run --perms 0755 --dir /var --symlink /tmp /var/tmp")
	state, _ := filepath.EvalSymlinks(j.State) // a probe has none, which gives "."
	var masks, inView []string
	show := func(path, target string) {
		args = append(append(args, parentOf(path)...), "--ro-bind", target, path)
		if rest, err := filepath.Rel(target, state); err == nil && holds(target, state) {
			masks = append(masks, "--tmpfs", filepath.Join(path, rest), "--remount-ro", filepath.Join(path, rest))
		}
	}
	for _, path := range systemPaths {
		switch target, err := filepath.EvalSymlinks(path); {
		case err != nil:
			continue
		case target != path && holds("/usr", target): // a link, since programs read the time zone's name from it
			args = append(append(args, parentOf(path)...), "--symlink", target, path)
		default:
			show(path, target)
		}
		inView = append(inView, path)
	}
	for _, path := range slices.Sorted(slices.Values(j.ReadOnly)) { // a folder before what is in it
		target, err := vetListed(path, state)
		if err != nil {
			return nil, fmt.Errorf("read_only_paths: %w", err)
		}
		if slices.ContainsFunc(inView, func(shown string) bool { return holds(shown, path) }) {
			path = target // nothing can be mounted on a link, which needs only somewhere to lead
		}
		show(path, target)
		inView = append(inView, path)
	}
	return append(args, masks...), nil
}

// vetListed returns where a path of the settings leads, unless it may not be shown under either name.
func vetListed(path, state string) (target string, err error) {
	if target, err = filepath.EvalSymlinks(path); err != nil {
		return "", fmt.Errorf("cannot find %s (%w); make it, or take it off the list", path, err)
	}
	for _, own := range ownPaths {
		if overlaps(path, own) || overlaps(target, own) {
			return "", fmt.Errorf("%s overlaps %s, which an isolated screen has to itself; name just the files or folders that it needs", path, own)
		}
	}
	if holds(state, target) {
		return "", fmt.Errorf("%s is in the state directory, which no isolated screen may see; move it elsewhere", path)
	}
	return target, nil
}

// parentOf makes the folders above a path, which bubblewrap would leave closed to all but root.
func parentOf(path string) []string { return []string{"--perms", "0755", "--dir", filepath.Dir(path)} }

// own returns bubblewrap's arguments for the folders that the inside keeps. None is mounted within another, where it could put a link in the way.
func (j Jail) own() []string {
	args := append(parentOf(home), "--bind", j.file(homeFolder), home, "--bind", j.file(desktopFolder), Desktop, "--chdir", home)
	if j.Profile != "" {
		args = append(args, "--bind", j.Profile, Profile)
	}
	return args
}

// environment has nothing of the relay's but its PATH, language and time zone.
func environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.Contains([]string{"PATH", "LANG", "LANGUAGE", "TZ"}, name) && !strings.HasPrefix(name, "LC_")
	})
	return append(inherited, "HOME="+home, "USER=screen", "LOGNAME=screen")
}
