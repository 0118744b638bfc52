package target

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// findUnknown notes the values that are not judged: those that its renderer could not tell, and ciphertext.
func (o *Object) findUnknown() {
	o.Encrypted = o.IsEncrypted()
	o.AddUnknown(o.Doc.Unknown)
	if o.Encrypted {
		root := o.Tree()
		o.AddUnknown(manifest.PathsWhere(root, func(node *tree.Node) bool {
			return node == root.At(manifest.AtSOPS) || manifest.IsCiphertext(node)
		}))
	}
}

// AddUnknown has more of the object's values go unjudged.
func (o *Object) AddUnknown(paths manifest.Unknown) {
	o.Unknown = slices.Concat(o.Unknown, paths)
	if slices.ContainsFunc([]diag.Path{diag.AtKind, diag.AtName, diag.AtNamespace}, o.Unknown.Covers) {
		o.PlacementUnknown = true
	}
}
