package notify

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/screenrelay/screenrelay/app/internal/config"
	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
)

const helpLink = "https://relay.example/screens/my_desk/#token=a.b.c"

func asking(reason string) notice {
	return notice{Event: client.Event{Seq: 7, Type: client.HelpRequested, Screen: "my_desk", ID: "R", Reason: reason}, Instance: "I", URL: helpLink}
}

func TestInert(t *testing.T) {
	for _, same := range []string{
		"Pay $1,234.50 or 1.234.567.890,00 € to DE89 3704 0044 0532 0130 00, e.g. by 14:30.",
		"Account:12-3456-7890123-00, 123.456.789-09, v2.1, 5 @ 3.50", "ログインしてください。コードは123456です。", "می\u200cخواهم",
	} {
		if got := inert(same); got != same {
			t.Errorf("%q became %q", same, got)
		}
	}
	for text, want := range map[string]string{
		"see https://a.example/x?y=1":        "see https[:]//a[.]example/x?y=1",
		"www.bank.co.uk ada@mail.example":    "www[.]bank[.]co[.]uk ada@mail[.]example",
		"пример.рф a.xn--p1ai a。bc。de":       "пример[.]рф a[.]xn--p1ai a[.]bc[.]de",
		"a\u200b.\u200bcom b.c\u200dom":      "a[.]com b[.]c\u200dom",
		"a.\u034fcom b。\ufe0fcom c。\u200dde": "a[.]com b[.]com c[.]\u200dde",
		"slack://open http:/a tel:+1555010":  "slack[:]//open http[:]/a tel[:]+1555010",
		"192.0.2.7/x 1.200.100.250,00":       "192.~0.~2.~7/x 1.~200.~100.~250,00",
		"@ada hi@everyone <@123>":            "@~ada hi@~everyone <@~123>",
		"a\r\nClick: b\u2028\x1b\u202e05.1":  "a Click: b 05.1",
	} {
		if got := strings.ReplaceAll(inert(text), wordJoiner, "~"); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestFormats(t *testing.T) {
	n := asking("Pay 1,234.50 <!here> & ```*now*")
	for format, want := range map[string]string{
		"standard": `{"data":{"id":"R","instance":"I","reason":"Pay 1,234.50 <!here> & '''*now*","screen":"my_desk","seq":7,"time":null,` +
			`"type":"help.requested","url":"LINK"},"timestamp":null,"type":"help.requested"}`,
		"slack": `{"blocks":[{"text":{"emoji":false,"text":"my_desk: The bot asks for help","type":"plain_text"},"type":"header"},` +
			`{"text":{"emoji":false,"text":"Pay 1,234.50 &lt;!here&gt; &amp; '''*now*","type":"plain_text"},"type":"section"},` +
			`{"text":{"text":"*<LINK|Help the bot>*","type":"mrkdwn","verbatim":true},"type":"section"}],"mrkdwn":false,` +
			`"text":"my_desk: The bot asks for help: Pay 1,234.50 &lt;!here&gt; &amp; '''*now*","unfurl_links":false,"unfurl_media":false}`,
		"discord": `{"allowed_mentions":{"parse":[]},"content":"**my\\_desk: The bot asks for help**\n'''\n` +
			`Pay 1,234.50 <!here> & \u0027\u0027\u0027*now*\n'''\n[Help the bot](<LINK>)","flags":4}`,
	} {
		var got, wanted any
		p, err := formats[config.Format(format)](n)
		rig.Check(t, errors.Join(err, json.Unmarshal(p.body, &got), json.Unmarshal([]byte(strings.NewReplacer("LINK", helpLink, "'", "`").Replace(want)), &wanted)))
		if !reflect.DeepEqual(got, wanted) {
			t.Errorf("%s:\ngot  %v\nwant %v", format, got, wanted)
		}
	}
	p, err := ntfy(n)
	if h := p.header; err != nil || string(p.body) != n.Reason || h.Get("Click") != helpLink || h.Get("Priority") != "high" || len(h) != 5 {
		t.Errorf("ntfy: %s, %v (%v)", p.body, h, err)
	}
}

func TestACallThatIsOverCallsNobody(t *testing.T) {
	for _, kind := range []client.EventType{client.HelpRequested, client.ControlUnattended} {
		for name, format := range formats {
			p, err := format(notice{Event: client.Event{Type: kind, Reason: "2FA"}})
			text := fmt.Sprintf("%v %s", p.header, p.body)
			if err != nil || regexp.MustCompile(`Help the bot|asks for|is locked|Priority|Click|"url"`).MatchString(text) {
				t.Errorf("%s: %s (%v)", name, text, err)
			}
		}
	}
}

func TestALimitInCharactersIsNotOneInBytes(t *testing.T) {
	reason := strings.Repeat("支払", 325) + "1,234.50"
	if p, err := discord(asking(reason)); err != nil || !strings.Contains(string(p.body), reason) {
		t.Errorf("%s (%v)", p.body, err)
	}
}

func TestEveryEventHasItsOwnWords(t *testing.T) {
	const foreign = "http://a.example"
	for _, kind := range client.EventTypes() {
		m := compose(notice{URL: helpLink, Event: client.Event{
			Type: kind, Reason: foreign, Name: foreign, ByName: foreign, Cause: foreign, Damage: foreign, Answer: client.Answer{Note: foreign},
			Action: foreign, Keys: foreign, Error: foreign, URL: foreign, Title: foreign, Text: "typed",
		}})
		if m.title == string(kind) || strings.Contains(m.title+m.detail, "a.example") || strings.Contains(m.detail, "typed") {
			t.Errorf("%s: %+v", kind, m)
		}
	}
	gone := compose(notice{URL: helpLink, Event: client.Event{Type: client.ControlUnattended, Name: "Ada", GoneSeconds: 6299}})
	if !strings.HasPrefix(gone.detail, "Ada took over, and has been gone for at least 1 h 45 min.") {
		t.Error(gone.detail)
	}
	damaged := compose(notice{URL: helpLink, Event: client.Event{Type: client.ControlUnattended, Damage: "it is empty"}})
	if strings.Contains(damaged.title+damaged.detail, "takeover") || !strings.Contains(damaged.detail, "it is empty") {
		t.Error(damaged)
	}
}

func TestAnyReasonFitsAndLinksNowhere(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "com", ".", "。", ":", "/", "http", "@", "here", "`", "<", "&", " ", "\n", "\u200b", "é", "1"})
	link := regexp.MustCompile(`://|\w[.。][a-z]{2}|@here\b`)
	rig.Check(t, errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "40")))
	rapid.Check(t, func(t *rapid.T) {
		word := strings.Join(rapid.SliceOfN(pieces, 1, 12).Draw(t, "pieces"), "")
		n := asking(strings.Repeat(word, rapid.SampledFrom([]int{1, 2000 / len(word)}).Draw(t, "times")))
		var chat struct {
			Content string
			Blocks  []struct{ Text struct{ Text string } }
		}
		push, _ := ntfy(n)
		toSlack, _ := slack(n)
		toDiscord, _ := discord(n)
		if err := errors.Join(json.Unmarshal(toSlack.body, &chat), json.Unmarshal(toDiscord.body, &chat)); err != nil {
			t.Fatal(err)
		}
		section := chat.Blocks[1].Text.Text
		for text, spare := range map[string]int{
			string(push.body): 4096 - len(push.body), section: 3000 - utf8.RuneCountInString(section), chat.Content: 2000 - utf8.RuneCountInString(chat.Content),
		} {
			if text == "" || spare < 0 || !utf8.ValidString(text) || link.MatchString(strings.Replace(text, helpLink, "", 1)) {
				t.Fatalf("%d bytes: %q", len(text), text)
			}
		}
		if strings.ContainsAny(section, "<>") || strings.Count(chat.Content, "`") != 6 || !strings.HasSuffix(chat.Content, helpLink+">)") {
			t.Fatalf("%q, %q", section, chat.Content)
		}
	})
}

func TestNoNumberIsCutInTwo(t *testing.T) {
	if got := fit("please pay 1,234.50", 18, inBytes, strings.NewReplacer()); got != "please pay …" {
		t.Error(got)
	}
}

func TestTheBotsStepsAreToldInSentences(t *testing.T) {
	for want, e := range map[string]client.Event{
		"The bot has acted: Action: left_click at (7, 9).":                               {Type: client.ActionDone, Action: "left_click", Coordinate: []int{7, 9}},
		"The bot has acted: Action: type of length 6.":                                   {Type: client.ActionDone, Action: "type", Length: 6, Text: "sesame"},
		"An action of the bot's has failed: Action: key ctrl+s. Cause: too late.":        {Type: client.ActionDone, Action: "key", Keys: "ctrl+s", Error: "too late"},
		"The browser has opened a page: Title: @~here. Address: https[:]//a[.]example/.": {Type: client.Navigation, Title: "\n@here", URL: "https://a.example/"},
		"A file has been downloaded: Size: 0 bytes. Name: bank[.]zip.":                   {Type: client.Download, Name: "bank.zip", Size: new(int64)},
	} {
		m := compose(notice{Event: e})
		if got := strings.ReplaceAll(m.title+": "+m.detail, wordJoiner, "~"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryFormatLeadsToTheReplayAndThenToTheLiveScreen(t *testing.T) {
	const live = "https://relay.example/screens/desk/"
	const replay = live + "replay/#at=2026-12-25T03:12:00.000Z"
	both := regexp.MustCompile(regexp.QuoteMeta(replay) + `.*` + regexp.QuoteMeta(live) + `[^r]`)
	for name, format := range formats {
		p, err := format(notice{Event: client.Event{Type: client.ActivityStuck}, URL: replay, LiveURL: live})
		if text := fmt.Sprintf("%v %s", p.header, p.body); err != nil || !both.MatchString(text) {
			t.Errorf("%s: %s (%v)", name, text, err)
		}
	}
}
