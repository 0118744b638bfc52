package api

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// IsSecret reports whether the request is for a Secret.
func IsSecret(request Request) bool { return request.GVK.Group == "" && request.GVK.Kind == "Secret" }

// HidesValue reports whether the value at a path may be a Secret's.
func HidesValue(request Request, path diag.Path) bool {
	if !IsSecret(request) {
		return false
	}
	public := []string{"name", "namespace", "labels", "finalizers"}
	return len(path) < 2 || path[0].Key != "metadata" || !slices.Contains(public, path[1].Key)
}

// LacksValues recognises a Secret as a ClusterSnapshot holds it: with its keys at most.
func LacksValues(secret *tree.Node) bool {
	values := slices.Concat(secret.Get("data").Fields(), secret.Get("stringData").Fields())
	return !slices.ContainsFunc(values, func(value tree.Node) bool { return value.Str() != "" })
}

// HoldsSecret reports whether a Secret with content is at or inside the node.
func HoldsSecret(n *tree.Node) bool {
	if n == nil {
		return false
	}
	return n.Get("kind").Str() == "Secret" && (n.Get("data") != nil || n.Get("stringData") != nil) ||
		slices.ContainsFunc(n.Children, func(child tree.Node) bool { return HoldsSecret(&child) })
}
