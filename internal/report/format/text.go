package format

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/knvet/knvet/internal/diag"
)

// ANSI styles.
const (
	red    = "1;31"
	yellow = "1;33"
	green  = "1;32"
	blue   = "1;34"
	bold   = "1"
)

type textWriter struct {
	strings.Builder
	colour bool
	// namesSyncs is set if the run has several.
	namesSyncs bool
}

func writeText(w *bufio.Writer, result *diag.Result, options Options) error {
	t := &textWriter{colour: options.Colour, namesSyncs: result.Summary.Syncs > 1}
	shown, unchecked := forPeople(result)
	for _, f := range shown {
		t.finding(f)
	}
	for _, line := range unchecked {
		label, text, _ := strings.Cut(line, ": ")
		t.line(t.paint(bold, label+": "), t.paint("", text))
	}
	t.summary(result, shown)
	_, err := w.WriteString(t.String())
	return err
}

// paint is the only way by which users' text reaches the output.
func (t *textWriter) paint(style, text string) string {
	return styled(t.colour, style, Sanitize(text))
}

func styled(colour bool, style, text string) string {
	if !colour || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (t *textWriter) line(parts ...string) {
	t.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

func (t *textWriter) finding(f diag.Finding) {
	style := red
	if f.Severity == diag.Warning {
		style = yellow
	}
	margin := strings.Repeat(" ", len(strconv.Itoa(f.Line)))
	t.line(t.paint(style, string(f.Severity)+" "+Label(f)), t.paint(bold, ": "+f.Message))
	if where := strings.TrimSpace(position(f) + "  " + subject(f)); where != "" {
		t.line(margin, t.paint(blue, "-->"), " ", t.paint("", where))
	}
	if f.Excerpt != nil {
		t.excerpt(f, margin, style)
	}
	note := func(label, text string) {
		if text != "" {
			t.line(margin, t.paint(blue, " ="), " ", t.paint(bold, label), t.paint("", text))
		}
	}
	note("", f.Effect)
	if t.namesSyncs {
		note("syncs: ", briefly(f.Syncs, 4))
	}
	note("clusters: ", Clusters(f))
	if f.Fix != nil {
		f.Help += " (knvet vet --fix does it)"
	}
	note("help: ", f.Help)
	note("more: ", "knvet explain "+string(f.Rule))
	t.line()
}

func (t *textWriter) excerpt(f diag.Finding, margin, style string) {
	lines := f.Excerpt.Lines
	shown := func(text string) string { return strings.ReplaceAll(text, "\t", "    ") }
	t.line(margin, t.paint(blue, " |"))
	for i, text := range lines {
		t.line(t.paint(blue, fmt.Sprintf("%*d |", len(margin), f.Line-len(lines)+1+i)), " ", t.paint("", shown(text)))
	}
	last := lines[len(lines)-1]
	indent, length := cells(Sanitize(shown(last[:f.Excerpt.Start]))), cells(Sanitize(shown(last[f.Excerpt.Start:f.Excerpt.End])))
	t.line(margin, t.paint(blue, " |"), " ", strings.Repeat(" ", indent), t.paint(style, strings.Repeat("^", max(length, 1))))
}

// cells counts the columns that text takes on a terminal.
func cells(text string) (n int) {
	for _, r := range text {
		n++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
	}
	return n
}

func (t *textWriter) summary(result *diag.Result, shown []diag.Finding) {
	s := result.Summary
	for _, note := range s.Notes {
		t.line(t.paint(bold, "note: "), t.paint("", note))
	}
	if s.Base != "" {
		t.line("since ", s.Base[:min(len(s.Base), shortCommit)], ": ", sinceBase(result))
	}
	scope := Count(s.Objects-s.Unchecked, "object") + " checked"
	unit := syncNoun(s)
	if s.Syncs > 1 {
		scope += " in " + Count(s.Syncs-s.UncheckedSyncs, unit)
	}
	t.line(scope, ", ", strconv.Itoa(s.Unchecked), " unchecked: ", strings.Join(t.tally(result, shown), ", "))
	if rest := notApplied(s, unit); rest != "" {
		t.line(rest)
	}
	if s.Applier == "" {
		return
	}
	applier := "applier " + s.Applier
	if s.Reason != "" {
		applier += ", as " + s.Reason
	}
	t.line(t.paint("", applier+"; Kubernetes "+s.KubernetesVersion))
}

// tally counts the findings that are shown in full, and those that are hidden.
func (t *textWriter) tally(result *diag.Result, shown []diag.Finding) (parts []string) {
	s, fixable := result.Summary, 0
	for _, f := range shown {
		if f.Fix != nil {
			fixable++
		}
	}
	summedUp := len(result.Findings) - len(shown)
	add := func(wanted bool, style, text string) {
		if wanted {
			parts = append(parts, t.paint(style, text))
		}
	}
	add(len(result.Findings) == 0, green, noFindings(s))
	add(len(shown) == 0 && summedUp > 0, yellow, notAllChecked)
	add(s.Errors > 0, red, Count(s.Errors, "error"))
	add(s.Warnings > summedUp, yellow, Count(s.Warnings-summedUp, "warning"))
	add(fixable > 0 && fixable == len(shown), "", "fixable")
	add(fixable > 0 && fixable < len(shown), "", strconv.Itoa(fixable)+" fixable")
	add(s.Fixed > 0, green, strconv.Itoa(s.Fixed)+" fixed")
	add(s.Baselined > 0, "", strconv.Itoa(s.Baselined)+" in the baseline")
	add(s.InBase > 0, "", strconv.Itoa(s.InBase)+" in the base too")
	add(s.Suppressed > 0, "", strconv.Itoa(s.Suppressed)+" suppressed")
	return parts
}
