package manifest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// Unknown lists the fields of an object whose values only the cluster knows.
// They hold a placeholder: text with a ${VARIABLE} in it, or SOPS's ENC[...].
type Unknown []diag.Path

// Covers reports whether the path is that of an unknown value, or lies inside one.
func (u Unknown) Covers(path diag.Path) bool { return slices.ContainsFunc(u, path.HasPrefix) }

// Touches reports whether the value at the path is unknown, in whole or in part.
func (u Unknown) Touches(path diag.Path) bool {
	return slices.ContainsFunc(u, func(unknown diag.Path) bool { return path.HasPrefix(unknown) || unknown.HasPrefix(path) })
}

// Placeholder matches what stands for an unknown value in a text.
var Placeholder = regexp.MustCompile(`\$\{[^{}]*(\{[^{}]*\}[^{}]*)*\}|^ENC\[.*\]$`)

// AtSOPS is the block that SOPS adds to a file as it encrypts it.
var AtSOPS = diag.At("sops")

// IsEncrypted reports whether SOPS has encrypted the object.
func (o *Object) IsEncrypted() bool {
	return o.At(AtSOPS) != nil && IsEncrypted(o.Tree())
}

// IsEncrypted reports whether a document has SOPS's block, which a merge or an edit may have left incomplete.
func IsEncrypted(root *tree.Node) bool {
	block := root.At(AtSOPS)
	return block.Get("mac").IsSet() || block.IsSet() && len(PathsWhere(root, IsCiphertext)) > 0
}

// IsCiphertext reports whether the node is a value that SOPS has encrypted.
func IsCiphertext(node *tree.Node) bool { return strings.HasPrefix(node.Str(), "ENC[") }

// HasVariable reports whether the node's key or its text has a ${VARIABLE}.
func HasVariable(node *tree.Node) bool {
	return strings.Contains(node.Key, "${") || strings.Contains(node.Str(), "${")
}

// PathsWhere returns the paths of the outermost nodes below root that match.
func PathsWhere(root *tree.Node, matches func(*tree.Node) bool) (paths []diag.Path) {
	root.Walk(func(path diag.Path, node *tree.Node) bool {
		found := len(path) > 0 && matches(node)
		if found {
			paths = append(paths, slices.Clone(path))
		}
		return !found
	})
	return paths
}
