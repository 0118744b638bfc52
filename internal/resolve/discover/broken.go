package discover

import (
	"bytes"
	"regexp"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

var (
	conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}) `)
	// directiveLine starts with a template's own syntax, which no YAML does.
	directiveLine = regexp.MustCompile(`^\s*(\{\{|\{%|\{#|<%|#@|%\{|\$\{|\$\()`)
	// blockScalarStart ends a line after which any text may follow, further indented.
	blockScalarStart = regexp.MustCompile(`[:-] +[|>][-+\d]*\s*$`)
	// inlineAction is what a template replaces within a line. A ${VARIABLE} is none, since it is valid YAML.
	inlineAction = regexp.MustCompile(`\$?\{\{.*?\}\}|\{%.*?%\}|<%.*?%>`)
	// foreignAction is one that no object's own template has: of Helm, Backstage, cookiecutter, Jinja or ERB.
	foreignAction = regexp.MustCompile(`\{\{[^}]*(\.Values|\.Release|\.Chart|cookiecutter)\b|\$\{\{|\{%|<%`)
)

// isBrokenManifest reports whether a document that is no object plainly declares one, and is no template of one.
func isBrokenManifest(d *manifest.Document) bool {
	return len(d.Objects) == 0 && d.PastLimit() == nil && manifest.HasHeader(d.Data) && !isTemplate(d.Data)
}

// isTemplate reports whether a template's syntax is the reason that text does not parse.
func isTemplate(text []byte) bool {
	switch {
	case conflictMarker.Match(text):
		return false
	case hasDirectiveLine(text):
		return true
	case !inlineAction.Match(text):
		return false
	case holdsOwnTemplate(text):
		return foreignAction.Match(text)
	default:
		_, _, err := tree.Parse(inlineAction.ReplaceAll(text, []byte("x")), tree.YAML11)
		return err == nil
	}
}

// hasDirectiveLine looks outside block scalars, which may hold a template for another program.
func hasDirectiveLine(text []byte) bool {
	const outside = -1
	blockIndent := outside
	for line := range bytes.Lines(text) {
		indent := len(line) - len(bytes.TrimLeft(line, " "))
		inBlock := blockIndent != outside && indent > blockIndent
		switch {
		case inBlock || len(bytes.TrimSpace(line)) == 0:
		case directiveLine.Match(line):
			return true
		case blockScalarStart.Match(line):
			blockIndent = indent
		default:
			blockIndent = outside
		}
	}
	return false
}

// holdsOwnTemplate reports whether the text is of a kind whose controller fills in {{ }}.
func holdsOwnTemplate(text []byte) bool {
	for _, follower := range followers() {
		if follower.HasTemplate && hasHeader(text, follower.Kind) {
			return true
		}
	}
	return false
}
