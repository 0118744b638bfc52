package analysis

import (
	"bytes"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// OfLooseFile keeps what the server would refuse of a file that nothing is known to apply, as warnings.
func OfLooseFile(reports []*Report) []*Report {
	reports = slices.DeleteFunc(reports, func(r *Report) bool { return r.Severity != diag.Error || hasPlaceholder(r) })
	patches := leftoverPatches(reports)
	reports = slices.DeleteFunc(reports, func(r *Report) bool { return patches[r.Object] && r.Rule != InternalFault })
	for _, r := range reports {
		if r.Rule != InternalFault {
			r.lower()
			r.Effect = "nothing is known to apply this file; if something does, it would be refused"
		}
	}
	return reports
}

// leftoverPatches returns the objects that are only parts of one: they lack
// several required fields, or lack one and lie where a patch would.
func leftoverPatches(reports []*Report) map[*target.Object]bool {
	patches := map[*target.Object]bool{}
	lacksOne := map[*target.Object]bool{}
	for _, r := range reports {
		if r.Object == nil || len(r.Path) == 0 || r.field() != nil || r.Path.HasPrefix(diag.AtName) {
			continue
		}
		patches[r.Object] = lacksOne[r.Object] || r.Doc.Doubts.Has(diag.MayBePatch)
		lacksOne[r.Object] = true
	}
	return patches
}

// hasPlaceholder reports whether a script or a template tool is to fill in the value.
func hasPlaceholder(r *Report) bool {
	if r.Object == nil {
		return false
	}
	node := r.Object.Tree().At(r.Path)
	// To YAML, {{ name }} is a map in a map.
	isTemplate := node.Kind() == tree.Map && bytes.Contains(r.Doc.Data, []byte("{{"))
	return isTemplate || manifest.HasPlaceholder(node.Str()) || strings.Contains(node.Str(), "$")
}
