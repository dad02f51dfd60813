package deeds

import (
	"regexp"
	"strings"
)

// omitted stands for what has been left out of an error.
const omitted = "…"

var (
	scheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]{0,31}:`)
	// located is an address with a host, or a path of the machine. As in a browser, the last @ before the path ends the credentials.
	located  = regexp.MustCompile(`^([/\\]{2,})(?:[^/\\]*@)?([^;]*)`)
	wellWorn = regexp.MustCompile(`^(about:[a-z]{1,20}|data:(text|image|application|audio|video)/[a-z0-9.+-]{1,40})`)

	quoted        = regexp.MustCompile(`"(\\.|[^"\\])*("|$)`)
	addressInText = regexp.MustCompile(`(?i)\b([a-z][a-z0-9+.-]*://|(data|javascript|blob):)\S+`)
	queryInTitle  = regexp.MustCompile(`(?s)(\S)[?#]\S.*`)
)

// harmlessURL leaves out credentials, a query, a fragment, and parameters such as ;jsessionid. Of an address that holds
// its content, as data: and javascript: do, it leaves the kind. It reads by hand, since browsers take addresses that Go does not.
func harmlessURL(address string) string {
	address = strings.TrimSpace(address)
	address = address[:strings.IndexAny(address+"?", "?#")]
	kind := strings.ToLower(scheme.FindString(address))
	rest := address[len(kind):]
	if parts := located.FindStringSubmatch(rest); parts != nil && kind != "javascript:" && kind != "data:" {
		return kind + parts[1] + parts[2]
	}
	if known := wellWorn.FindString(kind + rest); known != "" {
		return known
	}
	switch kind {
	case "blob:", "view-source:", "filesystem:", "javascript:", "data:", "mailto:", "tel:", "about:":
		return kind
	}
	return "" // what passes for its scheme may be a user's name
}

// harmlessTitle is for a page that has no title, which a browser then names by its whole address.
func harmlessTitle(title, address string) string {
	if kind := scheme.FindString(address); kind != "" && strings.HasPrefix(title, kind) && !strings.HasPrefix(title, kind+" ") {
		return harmlessURL(title)
	}
	if strings.ContainsAny(address, "?#") {
		title = queryInTitle.ReplaceAllString(title, "$1")
	}
	if _, parameters, found := strings.Cut(address, ";"); found && parameters != "" {
		title, _, _ = strings.Cut(title, ";"+parameters[:1])
	}
	return title
}

// harmlessError leaves out what the bot typed, and all that an error quotes, which is the bot's text or a page's.
func harmlessError(message string, typed ...string) string {
	const shortestSecret = 4 // a shorter text is a part of too many words
	message = quoted.ReplaceAllString(message, `"`+omitted+`"`)
	for _, text := range typed {
		if len(text) >= shortestSecret {
			message = strings.ReplaceAll(message, text, omitted)
		}
	}
	return addressInText.ReplaceAllStringFunc(message, harmlessURL)
}
