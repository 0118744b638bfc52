package apiserver

import "github.com/knvet/knvet/internal/tree"

// Definition is a CustomResourceDefinition, compiled when an object first needs it.
type Definition struct {
	load func() *tree.Node
}

// NewDefinition defers reading the CRD's manifest to load, which is called once at most.
func NewDefinition(load func() *tree.Node) *Definition {
	return &Definition{load: load}
}
