package rules

import (
	"bytes"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// What several rules ask of a file.

// isReadAsSaved reports whether the applier would meet the document's own bytes, and not a tool's output.
func isReadAsSaved(d *manifest.Document) bool {
	return d.File.Absolute != "" && !d.Rendered && !d.File.IsKptfile()
}

func firstValue(document *manifest.Document) *tree.Node {
	root, _, _ := tree.Parse(document.Data, tree.YAML11)
	return root
}

// hasContent reports whether a document is more than its separator, blanks and comments.
func hasContent(data []byte) bool {
	for line := range bytes.Lines(bytes.TrimPrefix(data, separator)) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return true
		}
	}
	return false
}

var separator = []byte("---")

// topKustomization returns the one at the top of a package that is read as it is written, or nil.
func topKustomization(p *analysis.Pass) *manifest.File {
	if i := slices.IndexFunc(p.Package.Kustomizations,
		func(file *manifest.File) bool { return file.Dir() == "." }); i >= 0 {
		return p.Package.Kustomizations[i]
	}
	return nil
}
