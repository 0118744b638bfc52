package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/filters/nameref"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// fixReferences rewrites the fields that name an object whose name or namespace has changed.
func (b *build) fixReferences(a *accumulator) error {
	return a.change(Step{Kind: Derived}, a.objects, func(all resmap.ResMap) error {
		filters, scopes := map[resid.Gvk][]nameref.Filter{}, map[string]*scope{}
		for _, o := range a.objects {
			kind := o.OrgId().Gvk
			if _, known := filters[kind]; !known {
				filters[kind] = a.specs.referenceFilters(kind)
			}
			if len(filters[kind]) == 0 {
				continue
			}
			b.follow(o.source.Place)
			visible, err := scopeOf(o, all, scopes)
			if err != nil {
				return err
			}
			for _, filter := range filters[kind] {
				filter.Referrer, filter.ReferralCandidates = o.Resource, candidates{visible.ResMap, visible, filter.ReferralTarget}
				if err := o.ApplyFilter(filter); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// referenceFilters returns a filter for each field in which objects of a kind name others.
func (s *fieldSpecs) referenceFilters(referrer resid.Gvk) (filters []nameref.Filter) {
	for _, reference := range s.NameReference {
		for _, field := range reference.Referrers {
			if referrer.IsSelected(&field.Gvk) {
				filters = append(filters, nameref.Filter{NameFieldToUpdate: field, ReferralTarget: reference.Gvk})
			}
		}
	}
	return filters
}

// scope holds the objects that those of one namespace can refer to.
type scope struct {
	resmap.ResMap
	// formerIDs are the earlier ids of each object.
	formerIDs map[*resource.Resource][]resid.ResId
	renamed   map[resid.Gvk][]*resource.Resource
	// byOriginal and byCurrent group the objects by namespace.
	byOriginal, byCurrent map[string][]*resource.Resource
}

func scopeOf(referrer *object, all resmap.ResMap, byNamespace map[string]*scope) (*scope, error) {
	key := referrer.CurId().EffectiveNamespace()
	if referrer.GetKind() == "RoleBinding" {
		// It also sees the namespaces of its subjects.
		if subjects := referrer.Field("subjects"); subjects != nil {
			for _, subject := range subjects.Value.Content() {
				key += "\x00" + textOf(subject, "kind") + "/" + textOf(subject, "namespace")
			}
		}
	}
	if byNamespace[key] == nil {
		visible, err := all.SubsetThatCouldBeReferencedByResource(referrer.Resource)
		if err != nil {
			return nil, err
		}
		byNamespace[key] = &scope{ResMap: visible, formerIDs: map[*resource.Resource][]resid.ResId{}, renamed: map[resid.Gvk][]*resource.Resource{}}
	}
	return byNamespace[key], nil
}

// candidates shows a filter only the objects that it could choose: those of its
// kind that had another id. It would otherwise parse every object's annotations for every reference.
type candidates struct {
	resmap.ResMap
	scope *scope
	kind  resid.Gvk
}

// Resources implements resmap.ResMap.
func (c candidates) Resources() []*resource.Resource {
	if _, known := c.scope.renamed[c.kind]; !known {
		c.scope.renamed[c.kind] = c.sift(c.ResMap.Resources())
	}
	return c.scope.renamed[c.kind]
}

// GroupedByOriginalNamespace implements resmap.ResMap.
func (c candidates) GroupedByOriginalNamespace() map[string][]*resource.Resource {
	if c.scope.byOriginal == nil {
		c.scope.byOriginal = c.ResMap.GroupedByOriginalNamespace()
	}
	return c.siftEach(c.scope.byOriginal)
}

// GroupedByCurrentNamespace implements resmap.ResMap.
func (c candidates) GroupedByCurrentNamespace() map[string][]*resource.Resource {
	if c.scope.byCurrent == nil {
		c.scope.byCurrent = c.ResMap.GroupedByCurrentNamespace()
	}
	return c.siftEach(c.scope.byCurrent)
}

func (c candidates) siftEach(groups map[string][]*resource.Resource) map[string][]*resource.Resource {
	sifted := make(map[string][]*resource.Resource, len(groups))
	for namespace, group := range groups {
		sifted[namespace] = c.sift(group)
	}
	return sifted
}

func (c candidates) sift(resources []*resource.Resource) (kept []*resource.Resource) {
	for _, r := range resources {
		ids, known := c.scope.formerIDs[r]
		if !known {
			ids = r.PrevIds()
			c.scope.formerIDs[r] = ids
		}
		if slices.ContainsFunc(ids, func(id resid.ResId) bool { return id.IsSelected(&c.kind) }) {
			kept = append(kept, r)
		}
	}
	return kept
}
