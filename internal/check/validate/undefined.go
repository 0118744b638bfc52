package validate

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// createUndefined checks what every server asks of an object whose kind has no available definition: its
// metadata and size.
func (s *Server) createUndefined(t *target.Sync, o *target.Object) apiserver.Verdict {
	verdict := stored(s, undefinedVerdicts, t, o, func() apiserver.Verdict {
		return s.validateWithUnknowns(t, o, func(request apiserver.Request) apiserver.Verdict {
			request.Definition = s.withoutDefinition(o.GVK.Group == known.ConstraintGroup)
			return apiserver.Create(request)
		})
	})
	ownNames := hasOwnServer(t, o.GVK.Group) && len(content.IsPathSegmentName(o.Name)) == 0
	verdict.Faults = slices.DeleteFunc(verdict.Faults, func(f apiserver.Fault) bool {
		return ownNames && f.Reason == apiserver.Invalid && (f.Path.HasPrefix(diag.AtName) || f.Path.HasPrefix(diag.At("metadata", "generateName")))
	})
	return verdict
}

// withoutDefinition returns what holds for any custom resource, or for any of Gatekeeper's constraints.
func (s *Server) withoutDefinition(isConstraint bool) *apiserver.Definition {
	return s.undefined.Get(isConstraint, func() *apiserver.Definition {
		if isConstraint {
			return apiserver.DefinitionFromTemplate(func() *tree.Node { return nil })
		}
		return apiserver.SchemaOnly()
	})
}

// hasOwnServer reports whether a group is an aggregated API: a well-known one, or one that an available
// APIService names.
func hasOwnServer(t *target.Sync, group string) bool {
	return known.IsAggregated(group) || servedGroups(t.Cluster)[group]
}

var servedGroups = target.PerCluster(func(c *target.Cluster) map[string]bool {
	groups := map[string]bool{}
	for _, service := range c.OfKind(apiService) {
		spec := service.Tree().Get("spec")
		groups[spec.Get("group").Str()] = spec.Get("service").IsSet()
	}
	return groups
})

var apiService = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
