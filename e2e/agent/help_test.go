package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/screenrelay/screenrelay/client"
	"github.com/screenrelay/screenrelay/internal/rig"
	"github.com/screenrelay/screenrelay/internal/rig/browser"
	"github.com/screenrelay/screenrelay/internal/rig/story"
)

// The benchmark "help" holds the story's times to their targets.
func TestTheHelpLoopFromTheBotToAPhoneAndBack(t *testing.T) {
	t.Parallel()
	var look func(string, *browser.Tab)
	if *shots != "" {
		look = func(scene string, phone *browser.Tab) {
			time.Sleep(time.Second) // for the picture to catch up
			rig.SavePNG(t, filepath.Join(*shots, "story-"+scene+".png"), phone.Screenshot())
		}
	}
	t.Logf("%+v", story.Play(t, 1, look))
}

func TestTheManualsRecipeForPlaywright(t *testing.T) {
	d, site := newBrowserDesk(t), newSite(t)
	manual, err := os.ReadFile("../../docs/help.md")
	rig.Check(t, err)
	recipe := regexp.MustCompile("(?s)```js\n(.*?)```").FindSubmatch(manual)[1]
	expect := d.startPlaywright().expect
	expect("loaded", fmt.Sprintf(`Object.assign(process.env, {SCREEN: %q, TOKEN: %q}); bot.recipe = await bot.load(%q); return "loaded"`,
		d.relay.URL+screenPath, d.agent, recipe))

	t.Log("among three tabs at one address, in a context of its own, and through a restart")
	expect("asking", fmt.Sprintf(`const context = await (await bot.recipe.connect()).newContext();
		const pages = [await context.newPage(), await context.newPage(), await context.newPage()];
		for (const page of pages) await page.goto(%q);
		await pages[1].evaluate(() => (sessionStorage.mark = "mine"));
		bot.helped = bot.recipe.askForHelp(pages[1], "Sign in"); return "asking"`, site.url+"/start"))
	rig.Eventually(t, "the request", func() bool { return d.state().Help.Reason == "Sign in" })
	d.takeOver()
	d.relay.Restart()
	rig.Eventually(t, "the screen", func() bool { return d.state().Freshness.State == "live" })
	_, err = d.asHuman().HandBack(t.Context(), client.Handback{Answer: client.Answer{Note: "in"}})
	rig.Check(t, err)
	expect("done in mine", `const {outcome, note, page} = await bot.helped; return [outcome, note, await page.evaluate("sessionStorage.mark")].join(" ")`)

	t.Log("it waits for a person who has not been asked")
	d.takeOver()
	expect("waiting", `bot.again = bot.recipe.connect(); return Promise.race([bot.again, new Promise((resolve) => setTimeout(resolve, 500, "waiting"))])`)
	d.handBack()
	expect("true", `return (await bot.again).isConnected()`)
}
