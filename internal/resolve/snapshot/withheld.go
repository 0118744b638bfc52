package snapshot

import (
	"slices"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Withheld stands for a text that may be a credential. It is valid base64, which some fields must be.
const Withheld = "VALUE/WITHHELD=="

// Restored returns a live object in which each withheld text is the one that
// the manifest has there. What is not known is thus never taken for a change.
func Restored(live, declared *manifest.Object) *manifest.Object {
	if !live.Content().Mentions(Withheld) {
		return live
	}
	// Each call of Tree makes a tree of its own.
	root := live.Tree()
	restore(root, declared.Tree(), &tree.Index{})
	restored, _ := live.Embedded(root)
	restored.Namespace = live.Namespace
	return restored
}

func restore(live, declared *tree.Node, index *tree.Index) {
	if live.Str() == Withheld && declared.Kind() == tree.String {
		live.Text = declared.Text
	}
	items := declared.Items()
	for i := range live.Children {
		child, at := &live.Children[i], i
		if live.Kind() == tree.Map {
			restore(child, index.Get(declared, child.Key), index)
			continue
		}
		if name := child.Get("name").Str(); name != "" && (i >= len(items) || items[i].Get("name").Str() != name) {
			at = slices.IndexFunc(items, func(item tree.Node) bool { return item.Get("name").Str() == name })
		}
		if at >= 0 && at < len(items) {
			restore(child, &items[at], index)
		}
	}
}
