package siteedit

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/milou-robot/milou/internal/model/apl"
)

const (
	quotedName = `"(?:[^"\\\n]|\\.)*"`
	plainName  = `[\pL\pN_]+(?:[-.][\pL\pN_]+)*`
)

var (
	// mention matches a name in a condition or in rules, with what leads up to it. It matches comments and
	// other words too, so that nothing within one is taken for a mention.
	mention = regexp.MustCompile(`(?:(at|open|shut)\s*\(\s*|(goto)\s+|\$(` + plainName + `)\s*[!=]?=\s*)(` +
		quotedName + `|` + plainName + `)|#.*|` + quotedName + `|` + plainName)

	wholeName = regexp.MustCompile(`^` + plainName + `$`)
)

// mentioned is a mark that a condition or a rule names.
type mentioned struct {
	kinds      []string
	name       string
	start, end int // the name's offsets in the text
}

// mentions finds the names in a condition or in rules. IsPlace says which parameters take a place.
func mentions(text string, isPlace func(parameter string) bool) (all []mentioned) {
	for _, at := range mention.FindAllStringSubmatchIndex(text, -1) {
		group := func(n int) string { return text[max(0, at[2*n]):max(0, at[2*n+1])] }
		m := mentioned{[]string{places}, norm.NFC.String(group(4)), at[8], at[9]}
		if name, err := strconv.Unquote(m.name); err == nil {
			m.name = name
		}
		if group(1) == apl.Shut {
			m.kinds = []string{doors}
		}
		if m.name != "" && (group(3) == "" || isPlace(group(3))) {
			all = append(all, m)
		}
	}
	return all
}

// respell returns a condition or rules with new names for what it mentions.
func respell(text string, all []mentioned, newName func(mentioned) string) string {
	var out strings.Builder
	end := 0
	for _, m := range all {
		name := newName(m)
		if name == "" {
			continue
		}
		if _, err := apl.ParseCondition("at(" + name + ")"); err != nil || !wholeName.MatchString(name) {
			name = strconv.Quote(name)
		}
		out.WriteString(text[end:m.start] + name)
		end = m.end
	}
	return out.String() + text[end:]
}
