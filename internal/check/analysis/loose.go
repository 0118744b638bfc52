package analysis

import (
	"bytes"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// OfLooseFile keeps what the server would refuse of a file that nothing is known to apply, as warnings.
func OfLooseFile(reports []*Report) []*Report {
	reports = slices.DeleteFunc(reports, func(r *Report) bool { return r.Severity != diag.Error || hasPlaceholder(r) })
	for _, r := range reports {
		if r.Rule != InternalFault {
			r.Severity, r.Blocks, r.Effect = diag.Warning, "", "nothing is known to apply this file; if something does, it would be refused"
		}
	}
	return reports
}

// hasPlaceholder reports whether a script or a template tool is to fill in the value.
func hasPlaceholder(r *Report) bool {
	if r.Object == nil {
		return false
	}
	node := r.Object.Tree().At(r.Path)
	// To YAML, {{ name }} is a map in a map.
	isTemplate := node.Kind() == tree.Map && bytes.Contains(r.Doc.Data, []byte("{{"))
	return isTemplate || strings.Contains(node.Str(), "{{") || strings.Contains(node.Str(), "$")
}
