package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/knvet/knvet/internal/finding"
)

// Inert makes users' text safe to print on one line: control characters and
// those that reorder text are written as escapes.
func Inert(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Label is a finding's code or, if it has none, its rule.
func Label(f finding.Finding) string { return cmp.Or(string(f.Code), f.Rule) }

// position gives file:line:column, as far as they are known.
func position(f finding.Finding) string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
}

// subject gives "Deployment web, spec.replicas".
func subject(f finding.Finding) string {
	var parts []string
	if r := f.Resource; r != nil {
		parts = append(parts, strings.TrimSpace(r.Kind+" "+r.Name))
	}
	if len(f.Field) > 0 {
		parts = append(parts, f.Field.String())
	}
	return strings.Join(parts, ", ")
}

// Clusters lists where a fault shows, briefly. It is empty if the source names no cluster.
func Clusters(f finding.Finding) string {
	const most = 6
	if len(f.Clusters) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(f.Clusters[:most-1], ", "), len(f.Clusters)-most+1)
	}
	return strings.Join(f.Clusters, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
