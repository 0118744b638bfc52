package format

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

// Label is a finding's code or, if it has none, its rule.
func Label(f diag.Finding) string { return cmp.Or(string(f.Code), string(f.Rule)) }

// position gives file:line:column, as far as they are known.
func position(f diag.Finding) string {
	if f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
}

// subject gives "Deployment web, spec.replicas".
func subject(f diag.Finding) string {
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
func Clusters(f diag.Finding) string { return briefly(f.Clusters, 6) }

// briefly lists names, or the first few and a count.
func briefly(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

// notApplied accounts for what is outside the count of objects. It is empty if there is nothing.
func notApplied(s diag.Summary, unit string) string {
	var parts []string
	if s.UncheckedSyncs > 0 {
		parts = append(parts, Count(s.UncheckedSyncs, unit)+" not checked")
	}
	if s.UnreadFiles > 0 && hidesFindings(s) {
		parts = append(parts, Count(s.UnreadFiles, "file")+" not read in full")
	}
	if s.LooseFiles > 0 {
		parts = append(parts, Count(s.LooseFiles, "loose file")+" checked for warnings only")
	}
	if s.OtherFiles > 0 {
		parts = append(parts, Count(s.OtherFiles, "other YAML file")+" passed over")
	}
	return strings.Join(parts, ", ")
}

// hidesFindings reports whether a finding that says what went unchecked may be missing from the report.
func hidesFindings(s diag.Summary) bool { return s.Baselined+s.InBase+s.Suppressed > 0 }

const notAllChecked = "nothing found, but not all was checked"

// noFindings words a run that has none to show.
func noFindings(s diag.Summary) string {
	found := "no findings"
	if s.Baselined+s.InBase > 0 {
		found = "no new findings"
	}
	switch {
	case s.Compared == diag.NotCompared:
		return "nothing found, but nothing was compared"
	case s.Compared == diag.PartlyCompared:
		return "nothing found, but not all was compared"
	case s.Base == "" && s.UncheckedSyncs+s.UnreadFiles > 0:
		return notAllChecked
	default:
		return found
	}
}

// caveats are what a format without a summary must still say, so that a pass does not read as more than it is.
func caveats(s diag.Summary) (lines []string) {
	if s.UncheckedSyncs+s.UnreadFiles > 0 && hidesFindings(s) {
		lines = append(lines, notApplied(s, "sync"))
	}
	if s.Base == "" {
		return lines
	}
	for _, note := range s.Notes {
		lines = append(lines, clip(Sanitize(note), longestLine))
	}
	return lines
}

// Count gives "1 error" or "2 errors".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// details gives all that a finding says beyond its message and its file, a line each.
func details(f diag.Finding) (lines []string) {
	for _, part := range [][2]string{{"in: ", subject(f)}, {"", f.Effect}, {"clusters: ", Clusters(f)}, {"help: ", f.Help}, {"more: knvet explain ", string(f.Rule)}} {
		if part[1] != "" {
			lines = append(lines, Sanitize(part[0]+part[1]))
		}
	}
	return lines
}

// headline gives the finding on one line, in the form that editors jump from.
func headline(f diag.Finding) string {
	line := fmt.Sprintf("%s %s: %s", f.Severity, Label(f), f.Message)
	if f.File != "" {
		line = position(f) + ": " + line
	}
	return Sanitize(line)
}

// longestLine keeps a finding's help within the 4,096 characters that GitHub takes of an annotation.
const longestLine = 1000

// clip shortens a text to most bytes, and marks the cut.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// errorsFirst orders findings for a reader that may not get to the last.
func errorsFirst(findings []diag.Finding) []diag.Finding {
	// "error" sorts before "warning".
	return slices.SortedStableFunc(slices.Values(findings),
		func(a, b diag.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
}

// shortCommit is how much of a commit's hash is shown.
const shortCommit = 12

// countChanges gives "2 created, 1 deleted".
func countChanges(changes []diag.Change) string {
	counts := map[diag.ChangeAction]int{}
	for _, change := range changes {
		counts[change.Action]++
	}
	var parts []string
	for _, action := range []diag.ChangeAction{diag.Create, diag.Update, diag.Replace, diag.Delete} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %sd", counts[action], action))
		}
	}
	return strings.Join(parts, ", ")
}

// sinceBase says what changes, and claims nothing of what was not compared.
func sinceBase(result *diag.Result) string {
	counts := countChanges(result.Changes)
	switch result.Summary.Compared {
	case diag.NotCompared:
		return "not compared"
	case diag.PartlyCompared:
		return "compared only in part, with " + cmp.Or(counts, "no difference") + " there"
	}
	if counts == "" && result.Summary.UncheckedSyncs > 0 {
		return "no difference in the syncs that were checked"
	}
	return cmp.Or(counts, "no object changes")
}
