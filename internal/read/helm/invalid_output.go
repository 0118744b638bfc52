package helm

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// explainYAML finds the line of the template that gave the first line of output that does not parse.
func (j *job) explainYAML(match []string, output []byte) error {
	t, problem, line := j.templateNamed(match[1]), "has a document that is no Kubernetes object", int32(1)
	var source string
	for _, document := range (&manifest.File{Data: output}).Documents() {
		if named := sourceOf(document.Data); named != "" {
			source = named
		}
		root, _, err := tree.Parse(document.Data, tree.YAML11)
		if header := wrongHeader.FindStringSubmatch(match[2]); header != nil && source == t.source {
			if path := diag.At(strings.Split(header[1], ".")...); hasWrongType(root.At(path), path) {
				at, _ := newOrigin(t, nil).entryOf(root, path)
				problem, line = "has a value of the wrong type in "+header[1], at.line
				break
			}
		}
		if syntax, ok := errors.AsType[*tree.SyntaxError](err); ok && source == t.source {
			problem, line = "is not valid YAML: "+syntax.Problem, templateLine(t.text, bytes.SplitAfterN(document.Data, []byte("\n"), int(syntax.Line)+1), int(syntax.Line))
			break
		}
	}
	if j.Known == PlaceholderValues && printsValue(t.text, line) {
		return errNeedsValues
	}
	return failAt(j.siteIn(t, line), "the template's output "+problem,
		"check the indentation and the quotes here; helm template --debug prints the output")
}

// hasWrongType is for apiVersion, kind, metadata, and the name and annotations in that.
func hasWrongType(node *tree.Node, path diag.Path) bool {
	isCollection := func(n tree.Node) bool { return n.Kind() >= tree.List }
	switch key := path[len(path)-1].Key; {
	case !node.IsSet():
		return false
	case key == "metadata" || key == "annotations":
		return node.Kind() != tree.Map || key == "annotations" && slices.ContainsFunc(node.Fields(), isCollection)
	default:
		return isCollection(*node)
	}
}

// control matches a line that prints nothing.
var control = regexp.MustCompile(`^\s*($|\{\{-?\s*(if|else|end|with|range|/\*|\$\w+ :?=))`)

// templateLine matches the first lines of some output with those of its template, in order, by the text before any action.
func templateLine(template []byte, output [][]byte, count int) int32 {
	lines, last, matched := bytes.Split(template, []byte("\n")), 0, false
	for _, produced := range output[:min(count, len(output))] {
		i := slices.IndexFunc(lines[last:], func(line []byte) bool {
			fixed, _, _ := bytes.Cut(line, []byte("{{"))
			return len(bytes.Trim(fixed, "- \r")) > 0 && bytes.HasPrefix(produced, bytes.TrimRight(fixed, " \r"))
		})
		last, matched = last+i+1, i >= 0
	}
	// A line that the template does not spell out comes from the next action that prints.
	if i := slices.IndexFunc(lines[last:], func(line []byte) bool { return !control.Match(line) }); !matched && i >= 0 && bytes.HasPrefix(bytes.TrimSpace(lines[last+i]), []byte("{{")) {
		last += i + 1
	}
	return int32(max(last, 1))
}
