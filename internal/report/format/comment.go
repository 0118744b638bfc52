package format

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

const (
	// commentLimit is in bytes, so within the 65,536 characters that GitHub takes of a comment.
	commentLimit = 65_000
	// footerRoom is kept for the line on what was cut, and changesRoom, if they need it, from the warnings for the changes.
	footerRoom  = 300
	changesRoom = 15_000
	headingRoom = 20
	mostNotes   = 10
	// mostListed is how many changes are all listed. Of more, the updates and creations are only in the diff.
	mostListed = 20
)

// comment is Markdown that stays within commentLimit.
type comment struct {
	strings.Builder
	// cut says what was left out.
	cut []string
}

// writeComment suits a pull request's comment or a job's summary: errors first, then what changes on each cluster.
func writeComment(w *bufio.Writer, result *diag.Result, _ Options) error {
	c, pathOf := &comment{}, repositoryPaths()
	var errs, warnings, notes []string
	shown, unchecked := forPeople(result)
	for _, f := range shown {
		if f.Severity == diag.Error {
			errs = append(errs, findingItem(f, pathOf))
		} else {
			warnings = append(warnings, findingItem(f, pathOf))
		}
	}
	for _, note := range result.Summary.Notes {
		notes = append(notes, "- "+code(note)+"\n")
	}
	changes, diff := changeItems(result.Changes), changeLines(result)
	gaps := uncheckedSection(unchecked)
	end := commentLimit - footerRoom - len(gaps)
	// The notes say what was not checked, so nothing may crowd them out.
	notesSize := min(sizeOf(notes), mostNotes*longestLine) + headingRoom
	limit := end - notesSize
	c.WriteString(commentHead(result, shown))
	c.section("Errors", "error", errs, limit)
	c.section("Warnings", "warning", warnings, limit-min(sizeOf(changes)+sizeOf(diff), changesRoom))
	c.section("Changes", "change", changes, limit)
	c.section("Notes", "note", notes, c.Len()+notesSize)
	c.foldedDiff(diff, end)
	c.WriteString(gaps)
	if len(c.cut) > 0 {
		fmt.Fprintf(c, "\n**Left out to fit a comment:** %s. `--output json` has them all.\n", strings.Join(c.cut, ", "))
	}
	_, err := w.WriteString(c.String())
	return err
}

func writeCommentFailure(w *bufio.Writer, message string, _ Options) error {
	_, err := fmt.Fprintf(w, "### knvet\n\n%s\n", code(message))
	return err
}

func commentHead(result *diag.Result, shown []diag.Finding) string {
	s := result.Summary
	head := fmt.Sprintf("### knvet: %s\n\n%s checked, %d unchecked",
		strings.Join(new(textWriter).tally(result, shown), ", "), Count(s.Objects-s.Unchecked, "object"), s.Unchecked)
	if rest := notApplied(s, "sync"); rest != "" {
		head += "; " + rest
	}
	if s.Base != "" {
		head += ". Since " + code(s.Base[:min(len(s.Base), shortCommit)]) + ": " + sinceBase(result)
	}
	return head + ".\n"
}

// section writes as many items as end within limit.
func (c *comment) section(title, noun string, items []string, limit int) {
	heading := "\n#### " + title + "\n\n"
	for i, item := range items {
		if c.Len()+len(heading)+len(item) > limit {
			c.cut = append(c.cut, Count(len(items)-i, noun))
			return
		}
		c.WriteString(heading + item)
		heading = ""
	}
}

func sizeOf(lines []string) (size int) {
	for _, line := range lines {
		size += len(line) + 1
	}
	return size
}

// foldedDiff writes as many lines as end within limit. They are in a fence, where no text takes effect.
func (c *comment) foldedDiff(lines []string, limit int) {
	ticks := 2
	for _, line := range lines {
		ticks = max(ticks, longestTicks(line))
	}
	fence := strings.Repeat("`", ticks+1)
	head, tail := "\n<details><summary>Diff</summary>\n\n"+fence+"diff\n", fence+"\n\n</details>\n"
	room, shown := limit-c.Len()-len(head)-len(tail), 0
	for shown < len(lines) && len(lines[shown]) < room {
		room -= len(lines[shown]) + 1
		shown++
	}
	if shown > 0 {
		c.WriteString(head + strings.Join(lines[:shown], "\n") + "\n" + tail)
	}
	if shown < len(lines) {
		c.cut = append(c.cut, Count(len(lines)-shown, "line")+" of the diff")
	}
}

func findingItem(f diag.Finding, pathOf func(string) string) string {
	item := "- **" + Label(f) + "**"
	if f.File != "" {
		f.File = pathOf(f.File)
		item += " at " + code(position(f))
	}
	return item + "\n" + fenced(append([]string{f.Message}, details(f)...), "  ")
}

func uncheckedSection(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "\n#### Not checked\n\n" + fenced(lines, "")
}

// fenced returns a block that is as inert as a code span, and keeps the lines apart.
func fenced(lines []string, indent string) string {
	var text string
	for _, line := range lines {
		text += indent + clip(Sanitize(line), longestLine) + "\n"
	}
	fence := indent + strings.Repeat("`", max(3, longestTicks(text)+1))
	return fence + "text\n" + text + fence + "\n"
}

// changeItems lists what is lost before what is kept, so that a cut takes the least.
func changeItems(changes []diag.Change) (items []string) {
	byCluster := map[string][]diag.Change{}
	for _, change := range changes {
		byCluster[change.Cluster] = append(byCluster[change.Cluster], change)
	}
	var clusters [][]diag.Change
	for _, own := range byCluster {
		clusters = append(clusters, slices.SortedStableFunc(slices.Values(own), byAction))
	}
	slices.SortFunc(clusters, func(a, b []diag.Change) int {
		return cmp.Or(byAction(a[0], b[0]), cmp.Compare(a[0].Cluster, b[0].Cluster))
	})
	for _, own := range clusters {
		items = append(items, "- Cluster "+code(own[0].Cluster)+": "+countChanges(own)+"\n")
		for _, change := range own {
			if len(changes) <= mostListed || change.Action == diag.Delete || change.Action == diag.Replace {
				name := code(resourceName(change.Resource))
				items = append(items, fmt.Sprintf("  - %s %s by %s\n", change.Action, name, code(change.Sync)))
			}
		}
	}
	return items
}

// code makes a code span, in which no link, mention, HTML or quick action takes effect.
func code(text string) string {
	text = clip(Sanitize(text), longestLine)
	ticks := strings.Repeat("`", longestTicks(text)+1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func longestTicks(text string) (longest int) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}
