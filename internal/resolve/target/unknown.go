package target

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// findUnknown notes the values that are not judged. Under a declared sync, its renderer
// has told of them. With none in sight, the applier may fill in every variable and decrypt every file.
func (t *Sync) findUnknown(o *Object) {
	mayFillIn, encrypted := t.Applier.FillsInValues && (t.Declaration == nil || t.Declaration.Object == nil), o.IsEncrypted()
	o.Unknown, o.Encrypted = o.Doc.Unknown, encrypted && !mayFillIn
	if encrypted || mayFillIn && strings.Contains(string(o.Content()), "${") {
		root := o.Tree()
		o.Unknown = slices.Concat(o.Unknown, manifest.PathsWhere(root, func(node *tree.Node) bool {
			return encrypted && (node == root.At(manifest.AtSOPS) || manifest.IsCiphertext(node)) || mayFillIn && manifest.HasVariable(node)
		}))
	}
	o.PlacementUnknown = o.PlacementUnknown ||
		slices.ContainsFunc([]diag.Path{diag.AtKind, diag.AtName, diag.AtNamespace}, o.Unknown.Covers)
}
