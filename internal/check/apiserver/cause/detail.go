package cause

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var noise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`,? *\(?regex used for validation is '.*'\)?|\n *\|.*|` + "`")
})

// PlainDetail strips the server's text of patterns, source excerpts and markup.
func PlainDetail(detail string) string {
	detail = strings.Join(strings.Fields(noise().ReplaceAllString(detail, "")), " ")
	if strings.Count(detail, "(") > strings.Count(detail, ")") && strings.Contains(detail, "(e.g.") {
		detail += ")"
	}
	detail = strings.NewReplacer("ERROR: <input>:", "at ", "in body ", "").Replace(strings.TrimRight(detail, ". "))
	// An initial is lowered, and an acronym or a name such as IPv4 left alone.
	if first, _, _ := strings.Cut(detail, " "); first != "" && !strings.ContainsFunc(first[1:], unicode.IsUpper) {
		detail = strings.ToLower(first) + detail[len(first):]
	}
	return detail
}
