package api

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
)

// IsSecret reports whether the request is for a Secret.
func IsSecret(request Request) bool { return request.GVK.Group == "" && request.GVK.Kind == "Secret" }

// HidesValue reports whether the value at a path may be a Secret's.
func HidesValue(request Request, path diag.Path) bool {
	return IsSecret(request) && !secret.IsPublic(path)
}

// LacksValues recognises a Secret as a ClusterSnapshot holds it: with its keys at most.
func LacksValues(live *tree.Node) bool {
	values := slices.Concat(live.Get("data").Fields(), live.Get("stringData").Fields())
	return !slices.ContainsFunc(values, func(value tree.Node) bool { return value.Str() != "" })
}
