package admission

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
)

// source is an object that configures admission: a Namespace, LimitRange, policy, binding or param.
type source struct {
	*manifest.Object
	namespace string
	on        clusterset.Set
	// declared is nil for an object of the snapshot.
	declared *target.Object
}

func (s source) isLocal() bool { return s.declared != nil && s.declared.Local }

// sources finds them, strongest first: applied objects, local config, the snapshot.
type sources struct {
	*target.Target
	server *validate.Server
	byKind map[schema.GroupKind][]source
}

func newSources(t *target.Target, server *validate.Server) *sources {
	return &sources{t, server, map[schema.GroupKind][]source{}}
}

func (s *sources) ofKind(kind schema.GroupKind) []source {
	found, done := s.byKind[kind]
	if done {
		return found
	}
	for _, c := range s.Copies {
		if c.Is(kind) && s.Sends(c.Object) && c.Availability != catalog.Unserved {
			found = append(found, source{c.Object.Object, c.Namespace, c.On, c.Object})
		}
	}
	for _, o := range s.All {
		if o.Local && o.Is(kind) {
			local := source{o.Object, o.Namespace, s.Everywhere, o}
			if o.Scope == catalog.ClusterScoped {
				local.namespace = ""
			}
			found = append(found, local)
		}
	}
	for _, live := range s.Live.OfKind(kind) {
		found = append(found, source{live, live.Namespace, s.Everywhere, nil})
	}
	s.byKind[kind] = found
	return found
}

// isRefused reports whether the source is applied and invalid. That is one fault, and it configures nothing.
func (s *sources) isRefused(source source) bool {
	if source.declared == nil || source.isLocal() {
		return false
	}
	return slices.ContainsFunc(s.server.Create(s.Target, source.declared).Faults, func(f apiserver.Fault) bool {
		return f.Reason == apiserver.Invalid || f.Reason == apiserver.UnknownField || f.Reason == apiserver.WrongType
	})
}

// alike splits the clusters into sets that get the same sources. Usually there is one.
func (s *sources) alike(paramKinds []schema.GroupVersionKind) []clusterset.Set {
	sets, applied := []clusterset.Set{s.Everywhere}, map[clusterset.Set]bool{s.Everywhere: true}
	kinds := []schema.GroupKind{known.Namespace, limitRangeKind, policyKind, bindingKind}
	for _, kind := range paramKinds {
		kinds = append(kinds, kind.GroupKind())
	}
	for _, kind := range kinds {
		for _, source := range s.ofKind(kind) {
			if applied[source.on] {
				continue
			}
			applied[source.on] = true
			var split []clusterset.Set
			for _, set := range sets {
				split = append(split, set.And(source.on), set.Without(source.on))
			}
			sets = slices.DeleteFunc(split, func(set clusterset.Set) bool { return set == "" })
		}
	}
	return sets
}

// within returns the strongest source of each name that the clusters get.
func (s *sources) within(kind schema.GroupKind, on clusterset.Set) []source {
	seen := map[[2]string]bool{}
	var found []source
	for _, source := range s.ofKind(kind) {
		if name := [2]string{source.namespace, source.Name}; source.on.And(on) != "" && !seen[name] {
			seen[name] = true
			found = append(found, source)
		}
	}
	return found
}
