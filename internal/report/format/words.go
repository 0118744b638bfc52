package format

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

// Label is a finding's code or, if it has none, its rule.
func Label(f diag.Diagnostic) string { return cmp.Or(string(f.Code), string(f.Rule)) }

// position gives file:line:column, as far as they are known.
func position(f diag.Diagnostic) string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
}

// subject gives "Deployment web, spec.replicas".
func subject(f diag.Diagnostic) string {
	var parts []string
	if r := f.Resource; r != nil {
		parts = append(parts, strings.TrimSpace(r.Kind+" "+r.Name))
	}
	if len(f.Path) > 0 {
		parts = append(parts, f.Path.String())
	}
	return strings.Join(parts, ", ")
}

// Clusters lists where a fault shows, briefly. It is empty if the source names no cluster.
func Clusters(f diag.Diagnostic) string {
	const most = 6
	if len(f.Clusters) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(f.Clusters[:most-1], ", "), len(f.Clusters)-most+1)
	}
	return strings.Join(f.Clusters, ", ")
}

// Count gives "1 error" or "2 errors".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// details gives all that a finding says beyond its message and its file, a line each.
func details(f diag.Diagnostic) (lines []string) {
	for _, part := range [][2]string{{"in: ", subject(f)}, {"", f.Effect}, {"clusters: ", Clusters(f)}, {"help: ", f.Help}, {"more: knvet explain ", string(f.Rule)}} {
		if part[1] != "" {
			lines = append(lines, Sanitize(part[0]+part[1]))
		}
	}
	return lines
}

// headline gives the finding on one line, in the form that editors jump from.
func headline(f diag.Diagnostic) string {
	line := fmt.Sprintf("%s %s: %s", f.Severity, Label(f), f.Message)
	if f.File != "" {
		line = position(f) + ": " + line
	}
	return Sanitize(line)
}
