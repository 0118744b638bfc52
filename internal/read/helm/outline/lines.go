package outline

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

// control matches a line that prints nothing.
var control = regexp.MustCompile(`^\s*($|\{\{-?\s*(if|else|end|with|range|/\*|\$\w+ :?=))`)

// LineOf returns the line of a template that printed a line of its output. It matches
// the lines of both in order, by the text before any action, and so needs no valid YAML.
func LineOf(template, output []byte, line int) int32 {
	lines, last, matched := bytes.Split(template, []byte("\n")), 0, false
	printed := bytes.SplitAfterN(output, []byte("\n"), line+1)
	for _, produced := range printed[:min(line, len(printed))] {
		i := slices.IndexFunc(lines[last:], func(line []byte) bool {
			fixed, _, _ := bytes.Cut(line, []byte("{{"))
			return len(bytes.Trim(fixed, "- \r")) > 0 && bytes.HasPrefix(produced, bytes.TrimRight(fixed, " \r"))
		})
		last, matched = last+i+1, i >= 0
	}
	// A line that the template does not spell out comes from the next action that prints.
	next := slices.IndexFunc(lines[last:], func(line []byte) bool { return !control.Match(line) })
	if !matched && next >= 0 && bytes.HasPrefix(bytes.TrimSpace(lines[last+next]), []byte("{{")) {
		last += next + 1
	}
	return int32(max(last, 1))
}

var valuesReference = regexp.MustCompile(`\.Values((?:\.\w+)+)`)

// References returns the values that a piece of a template names, as paths among those of its own chart.
func References(text string) (paths []diag.Path) {
	for _, match := range valuesReference.FindAllStringSubmatch(text, -1) {
		paths = append(paths, diag.At(strings.Split(match[1][1:], ".")...))
	}
	return paths
}
