package tree

import "github.com/knvet/knvet/internal/support/store"

type parseRecipe struct {
	Data    store.Digest
	Dialect Dialect
}

var trees = store.NewTable[parseRecipe, Packed]("tree").Shared()

// ParseStored is Parse by way of a store, for a caller that needs only the tree. That is nil after an error.
func ParseStored(results *store.Store, data []byte, dialect Dialect) *Node {
	return trees.Get(results, parseRecipe{results.Sum(data), dialect}, func() Packed {
		root, _, _ := Parse(data, dialect)
		return root.Pack()
	}).Unpack()
}
