// Package example holds what the rules' examples share.
package example

import (
	"slices"
	"strings"
)

// Example shows a fault and its repair. A test runs both: the rule must fire
// on the one, and no rule on the other.
type Example struct {
	// Args are the flags for knvet vet.
	Args string
	// Diff is the package. A line starts with "-" if only the faulty one has it,
	// "+" if only the repaired one, and a space if both. "== PATH" starts a
	// file; lines before that belong to app.yaml.
	Diff string
}

// Bad returns the files of the faulty package, by path.
func (e Example) Bad() map[string]string { return e.files('-') }

// Repaired returns the files of the repaired package, by path.
func (e Example) Repaired() map[string]string { return e.files('+') }

func (e Example) files(side byte) map[string]string {
	files, name := map[string]string{}, "app.yaml"
	for line := range strings.Lines(e.Diff + "\n") {
		if path, starts := strings.CutPrefix(line, "== "); starts {
			name = strings.TrimSpace(path)
		} else if line[0] == ' ' || line[0] == side {
			files[name] += line[1:]
		}
	}
	return files
}

// Moved is the diff that moves a file, given as unchanged lines, to another path.
func Moved(from, to, lines string) string {
	return "\n== " + from + Removed(lines) + "\n== " + to + Added(lines)
}

// Added is the diff that adds lines given as unchanged ones, and Removed the one that takes them away.
func Added(lines string) string   { return strings.ReplaceAll(lines, "\n ", "\n+") }
func Removed(lines string) string { return strings.ReplaceAll(lines, "\n ", "\n-") }

// Unrepaired is the faulty side of a diff, as unchanged lines.
func Unrepaired(diff string) string {
	lines := slices.DeleteFunc(strings.Split(diff, "\n"), func(line string) bool { return strings.HasPrefix(line, "+") })
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\n-", "\n ")
}
