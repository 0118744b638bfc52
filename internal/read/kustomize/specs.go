package kustomize

import (
	"cmp"
	"encoding/json"
	"slices"
	"sort"
	"sync"
	_ "unsafe" // For go:linkname.

	_ "sigs.k8s.io/kustomize/api/krusty" // Links the package of defaultFieldSpecs.
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/yaml"
)

// defaultFieldSpecs is kustomize's table of the fields that each transformer
// changes. No public package gives it, and a copy would drift from the library.
//
//go:linkname defaultFieldSpecs sigs.k8s.io/kustomize/api/internal/konfig/builtinpluginconsts.GetDefaultFieldSpecs
func defaultFieldSpecs() []byte

// fieldSpecs is that table, or a file of configurations. One that is in a specStore never changes.
type fieldSpecs struct {
	NamePrefix                types.FsSlice   `json:"namePrefix"`
	NameSuffix                types.FsSlice   `json:"nameSuffix"`
	Namespace                 types.FsSlice   `json:"namespace"`
	CommonLabels              types.FsSlice   `json:"commonLabels"`
	Labels                    types.FsSlice   `json:"labels"`
	TemplateLabels            types.FsSlice   `json:"templateLabels"`
	VolumeClaimTemplateLabels types.FsSlice   `json:"volumeClaimTemplateLabels"`
	CommonAnnotations         types.FsSlice   `json:"commonAnnotations"`
	VarReference              types.FsSlice   `json:"varReference"`
	Images                    types.FsSlice   `json:"images"`
	Replicas                  types.FsSlice   `json:"replicas"`
	NameReference             []nameReference `json:"nameReference"`
}

// nameReference lists the fields that name an object of one kind.
type nameReference struct {
	resid.Gvk `json:",inline"`
	Referrers types.FsSlice `json:"fieldSpecs"`
}

func (s *fieldSpecs) lists() []*types.FsSlice {
	return []*types.FsSlice{
		&s.NamePrefix, &s.NameSuffix, &s.Namespace, &s.CommonLabels, &s.Labels, &s.TemplateLabels,
		&s.VolumeClaimTemplateLabels, &s.CommonAnnotations, &s.VarReference, &s.Images, &s.Replicas,
	}
}

// sort uses the algorithm that kustomize does, since the order of equal kinds decides what a merge keeps.
func (s *fieldSpecs) sort() {
	for _, list := range s.lists() {
		sort.Sort(*list)
	}
	sort.Slice(s.NameReference, func(i, j int) bool { return s.NameReference[i].IsLessThan(s.NameReference[j].Gvk) })
}

// with returns new specs that hold both.
func (s *fieldSpecs) with(other *fieldSpecs) (_ *fieldSpecs, err error) {
	merged := &fieldSpecs{NameReference: slices.Clone(s.NameReference)}
	for i, list := range merged.lists() {
		if *list, err = slices.Clone(*s.lists()[i]).MergeAll(*other.lists()[i]); err != nil {
			return nil, err
		}
	}
	for _, added := range other.NameReference {
		known := false
		for i, reference := range merged.NameReference {
			if reference.Equals(added.Gvk) {
				known = true
				if merged.NameReference[i].Referrers, err = slices.Clone(reference.Referrers).MergeAll(added.Referrers); err != nil {
					return nil, err
				}
			}
		}
		if !known {
			merged.NameReference = append(merged.NameReference, added)
		}
	}
	merged.sort()
	return merged, nil
}

func parseSpecs(data []byte) (*fieldSpecs, error) {
	specs := &fieldSpecs{}
	err := yaml.UnmarshalStrict(data, specs)
	specs.sort()
	return specs, err
}

var defaultSpecs = sync.OnceValues(func() (*fieldSpecs, error) { return parseSpecs(defaultFieldSpecs()) })

// specStore keeps one copy of equal specs, and so can remember merges: every layer makes the same few.
type specStore struct {
	byContent map[string]*fieldSpecs
	merges    map[[2]*fieldSpecs]*fieldSpecs
}

// merge takes nil for empty specs.
func (s *specStore) merge(a, b *fieldSpecs) (*fieldSpecs, error) {
	if merged := s.merges[[2]*fieldSpecs{a, b}]; merged != nil {
		return merged, nil
	}
	merged, err := cmp.Or(a, &fieldSpecs{}).with(cmp.Or(b, &fieldSpecs{}))
	if err != nil {
		return nil, err
	}
	merged = s.intern(merged)
	s.merges[[2]*fieldSpecs{a, b}] = merged
	return merged, nil
}

func (s *specStore) intern(specs *fieldSpecs) *fieldSpecs {
	if s.merges == nil {
		s.byContent, s.merges = map[string]*fieldSpecs{}, map[[2]*fieldSpecs]*fieldSpecs{}
	}
	content, _ := json.Marshal(specs)
	if s.byContent[string(content)] == nil {
		s.byContent[string(content)] = specs
	}
	return s.byContent[string(content)]
}

// loadSpecs follows the fields configurations and crds.
func (l *layer) loadSpecs(a *accumulator) error {
	specs, err := defaultSpecs()
	if err != nil {
		return err
	}
	configured, err := l.specsIn("configurations", l.Configurations, parseSpecs)
	if err == nil && configured != nil {
		specs, err = l.b.specs.merge(specs, configured)
	}
	if err == nil {
		a.specs, err = l.b.specs.merge(a.specs, specs)
	}
	if err != nil {
		return err
	}
	defined, err := l.specsIn("crds", l.Crds, specsOfDefinitions)
	if err == nil {
		a.specs, err = l.b.specs.merge(a.specs, defined)
	}
	return err
}

func (l *layer) specsIn(list string, entries []string, parse func([]byte) (*fieldSpecs, error)) (all *fieldSpecs, _ error) {
	for i, entry := range entries {
		l.followEntry(list, i)
		data, err := l.Load(entry)
		if err != nil {
			return nil, err
		}
		specs, err := parse(data)
		if err != nil {
			return nil, err
		}
		if all, err = l.b.specs.merge(all, l.b.specs.intern(specs)); err != nil {
			return nil, err
		}
	}
	return all, nil
}
