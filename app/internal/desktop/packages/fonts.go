package packages

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// scripts are those that every manager's fonts show, with a language by which fontconfig knows each.
var scripts = []struct{ name, language string }{
	{"Chinese", "zh-cn"}, {"Japanese", "ja"}, {"Korean", "ko"}, {"emoji", "und-zsye"}, {"Arabic", "ar"}, {"Hebrew", "he"},
	{"Devanagari", "hi"}, {"Bengali", "bn"}, {"Tamil", "ta"}, {"Thai", "th"},
}

// A relay asks every few seconds, and fc-list is a process. So an answer is kept: for good if nothing is lacking.
const fontsKeptFor = 30 * time.Second

var fonts struct {
	sync.Mutex
	listed  time.Time
	lacking []string
}

// ForgetFonts makes the next Check look at the fonts afresh.
func ForgetFonts() {
	fonts.Lock()
	defer fonts.Unlock()
	fonts.listed = time.Time{}
}

func scriptsWithoutFont() []string {
	fonts.Lock()
	defer fonts.Unlock()
	if fonts.listed.IsZero() || len(fonts.lacking) > 0 && time.Since(fonts.listed) > fontsKeptFor {
		languages := fontLanguages()
		fonts.listed, fonts.lacking = time.Now(), nil
		for _, script := range scripts {
			if !slices.Contains(languages, script.language) {
				fonts.lacking = append(fonts.lacking, script.name)
			}
		}
	}
	return fonts.lacking
}

func fontLanguages() []string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	// Chromium cannot use X's bitmap fonts, and a desktop does not see the user's own, since it has XDG folders of its own.
	list := exec.CommandContext(ctx, "fc-list", "--format=%{lang}|", ":scalable=true")
	list.Env = append(os.Environ(), "XDG_DATA_HOME="+os.DevNull, "XDG_CONFIG_HOME="+os.DevNull)
	languages, _ := list.Output() // without fontconfig there are none
	return strings.Split(string(languages), "|")
}
