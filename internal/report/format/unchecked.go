package format

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

// The block on what is unchecked stays short, however many reasons there are.
const (
	mostHelps          = 8
	mostReasonsPerHelp = 3
	mostKinds          = 6
	longestReason      = 300
)

// gap is the objects or the syncs that went unchecked for one reason.
type gap struct {
	count int
	// noun is "object" or "sync", and first names one of them. It may be empty.
	noun, first  string
	reason, help string
	kinds        []string
}

// isSummedUp reports whether the block on what is unchecked stands for a finding.
// One that fails the run, or that a change brings, is shown in full.
func isSummedUp(f diag.Finding, counted map[string]bool) bool {
	return counted[f.Unchecked] && f.Severity == diag.Warning && !f.Fails && !f.OfChange
}

// forPeople returns the findings to show in full, and the lines that sum up all that is unchecked.
func forPeople(result *diag.Result) (shown []diag.Finding, unchecked []string) {
	gaps := slices.Concat(objectGaps(result), syncGaps(result))
	counted := map[string]bool{}
	for _, g := range gaps {
		counted[g.reason] = true
	}
	shown = slices.DeleteFunc(slices.Clone(result.Findings), func(f diag.Finding) bool { return isSummedUp(f, counted) })
	return shown, gapLines(gaps)
}

func objectGaps(result *diag.Result) (gaps []gap) {
	helps := map[string]string{}
	for _, f := range result.Findings {
		helps[f.Unchecked] = cmp.Or(helps[f.Unchecked], f.Help)
	}
	for _, objects := range result.Unchecked {
		g := gap{count: objects.Count, noun: "object", reason: objects.Reason, help: helps[objects.Reason]}
		if len(objects.Objects) > 0 {
			g.first = subject(diag.Finding{Resource: objects.Objects[0].Resource})
			g.kinds = kindsByCount(objects.Objects)
		}
		gaps = append(gaps, g)
	}
	return gaps
}

// kindsByCount returns the kinds of some objects, the most frequent first.
func kindsByCount(objects []diag.UncheckedObject) []string {
	counts := map[string]int{}
	for _, object := range objects {
		counts[object.Resource.Kind]++
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
}

func syncGaps(result *diag.Result) (gaps []gap) {
	index := map[[2]string]int{}
	for _, sync := range result.Syncs {
		if sync.Unchecked == "" {
			continue
		}
		key := [2]string{sync.Unchecked, sync.Help}
		if _, seen := index[key]; !seen {
			index[key] = len(gaps)
			gaps = append(gaps, gap{noun: syncNoun(result.Summary), first: sync.Name, reason: sync.Unchecked, help: sync.Help})
		}
		gaps[index[key]].count++
	}
	slices.SortStableFunc(gaps, func(a, b gap) int { return b.count - a.count })
	return gaps
}

func syncNoun(s diag.Summary) string {
	if s.Declared {
		return "sync"
	}
	return "package"
}

// gapLines puts the gaps that have one cure above one line of help.
func gapLines(gaps []gap) (lines []string) {
	var cures [][2]string
	byCure := map[[2]string][]gap{}
	for _, g := range gaps {
		cure := [2]string{g.noun, g.help}
		if byCure[cure] == nil {
			cures = append(cures, cure)
		}
		byCure[cure] = append(byCure[cure], g)
	}
	for _, cure := range cures[:min(len(cures), mostHelps)] {
		lines = append(lines, linesOfOneCure(byCure[cure])...)
	}
	if rest := len(cures) - mostHelps; rest > 0 {
		lines = append(lines, "unchecked: more, for other reasons; --output json has them all")
	}
	return lines
}

func linesOfOneCure(gaps []gap) (lines []string) {
	listed := len(gaps)
	if listed > mostReasonsPerHelp {
		// They differ in a name, as of a chart, and one stands for all.
		listed = 1
	}
	for _, g := range gaps[:listed] {
		lines = append(lines, "unchecked: "+g.describe())
		if len(g.kinds) > 1 {
			lines = append(lines, "  kinds: "+clip(briefly(g.kinds, mostKinds), longestReason))
		}
	}
	rest := 0
	for _, g := range gaps[listed:] {
		rest += g.count
	}
	if rest > 0 {
		lines = append(lines, "unchecked: "+Count(rest, "more "+gaps[0].noun)+", for like reasons; --output json has them")
	}
	if help := gaps[0].help; help != "" {
		lines = append(lines, "  help: "+clip(help, longestReason))
	}
	return lines
}

// describe gives "3 objects, such as Widget a: no CRD is known for its kind".
func (g gap) describe() string {
	what := []string{Count(g.count, g.noun)}
	switch first := clip(g.first, longestReason); {
	case first == "":
	case g.count == 1:
		what = []string{first}
	default:
		what = append(what, "such as "+first)
	}
	return strings.Join(what, ", ") + ": " + clip(g.reason, longestReason)
}
