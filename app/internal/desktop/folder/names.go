package folder

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxName = 255 // bytes, as on Linux

// Browsers write a download under such a name until it is whole.
var (
	draftPrefixes = []string{".com.google.Chrome.", ".org.chromium.Chromium."}
	draftSuffixes = []string{".crdownload", ".crswap"}
)

// Check returns an error if the request names something that no file in a folder can be called.
func (r Request) Check() error {
	switch {
	case r.Op == List || r.Op == ErasePrivate:
		return nil
	case !usable(r.Name):
		return refuse(CodeBadName, "%.300q cannot name a file: a name has 1 to %d bytes of UTF-8, with no slash, backslash or control character", r.Name, maxName)
	case r.Op == Put && isDraft(r.Name):
		return refuse(CodeBadName, "%q is how the browser names an unfinished download; choose another name", r.Name)
	}
	return nil
}

func usable(name string) bool {
	return name != "" && name != "." && name != ".." && len(name) <= maxName && utf8.ValidString(name) &&
		!strings.ContainsFunc(name, forbidden)
}

func forbidden(r rune) bool { return r == '/' || r == '\\' || unicode.IsControl(r) }

func isDraft(name string) bool {
	return slices.Contains(draftSuffixes, filepath.Ext(name)) ||
		slices.ContainsFunc(draftPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// NameLike returns a name that a file can have, and is as near as may be to the one that a page suggests.
func NameLike(suggested string) string {
	name := withMark(strings.Join(strings.FieldsFunc(strings.ToValidUTF8(suggested, "_"), forbidden), "_"), "")
	if !usable(name) || isDraft(name) {
		return "download"
	}
	return name
}

// numbered spells the nth other file of a name as Chromium does.
func numbered(name string, n int) string {
	if n == 0 {
		return name
	}
	return withMark(name, fmt.Sprintf(" (%d)", n))
}

// withMark puts a mark before the name's extension, and shortens the rest to fit.
func withMark(name, mark string) string {
	extension := filepath.Ext(name)
	if extension == name || len(extension) > maxName/2 {
		extension = ""
	}
	stem, ending := strings.TrimSuffix(name, extension), mark+extension
	return strings.ToValidUTF8(stem[:min(len(stem), maxName-len(ending))], "") + ending
}
