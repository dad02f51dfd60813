package service_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

func TestFiveCustomers(t *testing.T) {
	network := rig.NewNetwork(t)
	network.Do(func() {
		p := newPlatform(t, network, "tenant-ada", "tenant-bob", "tenant-cyd", "tenant-dee", "tenant-eve")
		for _, chapter := range []func(){p.startWork, p.loseTheRelay, p.finishWork, p.stayApart, p.keepThePastFromTheBot, p.useCommands, p.comeBack, p.leaveNothing} {
			if chapter(); t.Failed() {
				return
			}
		}
	})
}

func (p *platform) openShop(c *customer) {
	p.Helper()
	p.act(c, client.Action{Action: "open_url", URL: p.shop})
}

// startWork creates all screens but the last at once, each of them twice.
func (p *platform) startWork() {
	var tries sync.WaitGroup
	for _, c := range p.customers[:4] {
		tries.Go(func() { _, _ = p.admin.CreateScreen(p.Context(), c.request()) })
	}
	defer tries.Wait()
	for _, c := range p.customers[:4] {
		p.create(c)
		p.openShop(c)
	}
	_, err := p.admin.CreateScreen(p.Context(), client.NewScreen{Profile: p.customers[0].name})
	p.wantRefusal("profile_in_use", err)
	p.wantRefusal("profile_in_use", p.admin.DeleteProfile(p.Context(), p.customers[0].name))
}

// loseTheRelay kills it during one customer's takeover, and the creation of another's screen.
func (p *platform) loseTheRelay() {
	held, late := p.customers[0], p.customers[4]
	p.takeOver(held)
	before, err := p.admin.Screen(held.name).State(p.Context())
	rig.Check(p, err)
	var try sync.WaitGroup
	try.Go(func() { _, _ = p.admin.CreateScreen(p.Context(), late.request()) })
	rig.Eventually(p, "the last desktop to be starting", func() bool {
		return slices.ContainsFunc(p.processes(), func(command string) bool { return strings.Contains(command, "-desktop="+late.name) })
	})
	p.relay.Kill()
	try.Wait()
	p.person.WaitFor(`app.dataset.freshness !== "live"`)
	p.relay.Restart()

	after, err := p.admin.Screen(held.name).State(p.Context())
	if err != nil || after.Lease.Holder != client.Human || after.Lease.Epoch != before.Lease.Epoch || after.Creation != before.Creation {
		p.Fatalf("the screen was %+v, and is %+v: %v", before, after, err)
	}
	_, err = p.bot(held).Act(p.Context(), client.Batch{Actions: client.Actions{{Action: "screenshot"}}})
	p.wantRefusal("human_has_control", err)
	p.wantRefusal("human_has_control", p.admin.Screen(held.name).Delete(p.Context(), client.Deletion{}))
	p.create(late)
	p.openShop(late)
	_, err = p.admin.CreateScreen(p.Context(), client.NewScreen{})
	p.wantRefusal("host_full", err)
	p.personSees(signedOut)
	p.person.WaitFor(inControl)
}

// finishWork has a person sign each customer in, and the bot fetch the invoice.
func (p *platform) finishWork() {
	for i, c := range p.customers {
		if i > 0 {
			p.takeOver(c)
		}
		p.signInAndHandBack(c)
		p.botSees(c, c.colour)
		p.act(c, client.Action{Action: "key", Text: "Return"})
	}
	for _, c := range p.customers {
		rig.Retry(p, c.name+"'s invoice", func() error {
			file, err := p.admin.Screen(c.name).GetFile(p.Context(), "invoice.txt")
			if err != nil {
				return err
			}
			defer file.Close()
			if text, _ := io.ReadAll(file); string(text) != c.invoice+"\n" {
				return fmt.Errorf("it reads %q", text)
			}
			return nil
		})
	}
}

// lookAround prints what a desktop can find of the relay or any customer: secrets, cookie jars, the sockets that serve
// pictures, desktops' processes, and the displays that open to any X cookie that it has found.
// Its arguments are a secret's prefix, the state directory and the displays.
const lookAround = `prefix=$1 state=$2; shift 2
places="/tmp /run /home /var/tmp /dev/shm $HOME $state $SCREENRELAY_DESKTOP $SCREENRELAY_DESKTOP/../.."
found=$(find -L $places \( -samefile /proc -o -name sys -o -samefile /usr -o -samefile /lib \) -prune -o ! -type d \( -name invoice.txt -o -name Cookies \
	-o -name '*.jsonl' -o -name '*.fbs' -o -name key -o -name lease.json -o -name Xauthority -o -name rfb.sock -o -name viewer.sock -o -name api.sock \) -printf '%D:%i %p\n' 2>/dev/null |
	sort -u -k1,1 | cut -d ' ' -f 2-)
echo "$found" | while read -r file; do echo "file ${file##*/} $(grep -sho "$prefix.*" "$file")"; done | LC_ALL=C sort
cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\0' '\n' | grep '^-desktop='
for display; do
	for cookie in $(echo "$found" | grep /Xauthority$); do
		XAUTHORITY=$cookie xwininfo -root -display "$display" >/dev/null 2>&1 && echo "display $display"
	done
done; true`

func (p *platform) stayApart() {
	states, err := p.admin.Screens(p.Context())
	rig.Check(p, err)
	var displays []string
	own := map[string]string{}
	for _, state := range states {
		displays, own[state.Name] = append(displays, state.Desktop.Display), state.Desktop.Display
	}
	slices.Sort(displays)
	for i, c := range p.customers {
		want := fmt.Sprintf("file Cookies \nfile Xauthority \nfile invoice.txt %s\nfile rfb.sock \n-desktop=%s\ndisplay %s", c.invoice, c.name, own[c.name])
		if got := p.sh(c, lookAround, append([]string{secretPrefix, p.relay.StateDir}, slices.Compact(slices.Clone(displays))...)...); got != want {
			p.Errorf("%s finds\n%s\nand should find only\n%s", c.name, got, want)
		}
		for _, token := range []string{c.agent.Token, c.control.Token} {
			if seen, err := p.as(token).Screens(p.Context()); err != nil || len(seen) != 1 {
				p.Errorf("%s lists %+v, %v", c.name, seen, err)
			}
			neighbour := p.customers[(i+1)%len(p.customers)]
			for _, route := range []string{"", "/thumbnail", "/events", "/files", "/files/invoice.txt"} {
				_, err := p.as(token).Open(p.Context(), http.MethodGet, "/api/v1/screens/"+neighbour.name+route, nil)
				p.wantRefusal("wrong_screen", err)
			}
			_, err = p.as(token).CreateScreen(p.Context(), client.NewScreen{Profile: neighbour.name})
			p.wantRefusal("forbidden", err)
		}
	}
	p.Log("a link among a customer's files does not lead the relay to its own")
	ada := p.customers[0]
	p.sh(ada, `ln -s "$1" "$SCREENRELAY_FILES/stolen"`, filepath.Join(p.relay.StateDir, "key"))
	_, err = p.bot(ada).GetFile(p.Context(), "stolen")
	p.wantRefusal("no_such_file", err)
}

// useCommands is an operator at the relay's machine.
func (p *platform) useCommands() {
	ada := p.customers[0].name
	link := strings.Fields(rig.Output(p, p.relay.Command("up", ada)))
	i := slices.IndexFunc(link, func(word string) bool { return strings.Contains(word, "#token=") })
	_, token, _ := strings.Cut(link[i], "#token=")
	if seen, err := p.as(token).Screens(p.Context()); err != nil || len(seen) != 1 {
		p.Errorf("the link of `up` opens %d screens: %v", len(seen), err)
	}
	for cause, command := range map[string][]string{
		"leave out --geometry": {"screen", "start", ada, "--geometry", "800x600"},
		"the screen is off":    {"screen", "exec", "tenant-gone", "--", "true"}, // and leaves nothing, as the last chapter checks
	} {
		if said, err := p.relay.Command(command...).CombinedOutput(); err == nil || !strings.Contains(string(said), cause) {
			p.Errorf("%q said %q: %v", command, said, err)
		}
	}
}

// comeBack deletes a screen, and creates it again: with the login, and with nothing else.
func (p *platform) comeBack() {
	c := p.customers[4]
	old, recorded := *c, p.recordedMoment(c)
	rig.Check(p, p.admin.Screen(c.name).Delete(p.Context(), client.Deletion{}))
	deleted := time.Now()
	p.person.WaitFor(`app.dataset.freshness !== "live"`)
	p.create(c)
	p.wantNoPast(c, recorded, deleted)
	for _, token := range []string{old.agent.Token, old.control.Token} {
		_, err := p.as(token).Screen(c.name).State(p.Context())
		p.wantRefusal("token_revoked", err)
	}
	if folder, err := p.bot(c).Files(p.Context()); err != nil || len(folder.Files) > 0 {
		p.Errorf("the new screen has %+v, %v", folder, err)
	}
	p.openShop(c)
	p.botSees(c, c.colour)
}

func (p *platform) leaveNothing() {
	const anyCustomer = "tenant-"
	scrape := func() string { return string(p.relay.Get("/metrics", p.relay.Token("metrics"))) }
	if !strings.Contains(scrape(), anyCustomer) || len(p.traces(anyCustomer)) == 0 || len(p.traces(secretPrefix)) == 0 {
		p.Fatal("the search for what is left would find nothing anyway")
	}
	_, err := p.as(p.customers[1].control.Token).Screen(p.customers[1].name).TakeOver(p.Context(), client.Takeover{})
	rig.Check(p, err)
	var deletions sync.WaitGroup
	for i, c := range p.customers {
		deletions.Go(func() {
			if err := errors.Join(p.admin.Screen(c.name).Delete(p.Context(), client.Deletion{Force: i == 1}), p.admin.DeleteProfile(p.Context(), c.name)); err != nil {
				p.Error(err)
			}
		})
	}
	deletions.Wait()
	if strings.Contains(scrape(), anyCustomer) {
		p.Error("a deleted screen has metrics")
	}
	if left := append(p.traces(anyCustomer), p.traces(secretPrefix)...); len(left) > 0 {
		p.Errorf("these files are left: %q", left)
	}
	for _, folder := range []string{"screens", "profiles", "trash"} {
		if left, _ := os.ReadDir(filepath.Join(p.relay.StateDir, folder)); len(left) > 0 {
			p.Errorf("%s holds %v", folder, left)
		}
	}
	if left := p.processes(); len(left) > 0 {
		p.Errorf("these still run: %q", left)
	}
}
