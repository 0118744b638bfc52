package kustomize

import (
	"bytes"
	"slices"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/knvet/knvet/internal/read/manifest"
)

// object is a resource, with what kustomize would not know of it.
type object struct {
	*resource.Resource
	source  Source
	patched bool
	// unfinished is set if something that has not been pulled could change it.
	unfinished bool
	// history is empty unless the request asks for it.
	history []Version
	// vars are the names of those that refer to it.
	vars []string
}

// SmallObject is the most JSON that SmallHistory keeps the versions of.
const SmallObject = 32 << 10

func (b *build) newObject(r *resource.Resource, source Source) *object {
	o := &object{Resource: r, source: source}
	if b.History != NoHistory {
		if data, err := encode(r); err == nil && (b.History == FullHistory || len(data) <= SmallObject) {
			o.history = []Version{{source.Step, data}}
		}
	}
	return o
}

func (b *build) newObjects(resources []*resource.Resource, source Source) []*object {
	objects := make([]*object, len(resources))
	for i, r := range resources {
		objects[i] = b.newObject(r, source)
	}
	return objects
}

// record adds to the history of the objects that a step has changed or patched.
func record(step Step, objects ...*object) {
	for _, o := range objects {
		if len(o.history) == 0 || o.IsNilOrEmpty() {
			continue
		}
		if data, err := encode(o.Resource); err == nil && (step.Kind == Patch || !bytes.Equal(data, o.history[len(o.history)-1].JSON)) {
			o.history = append(o.history, Version{step, data})
		}
	}
}

// identity is what no two objects of a build may share.
type identity struct{ group, version, kind, namespace, name string }

func identityOf(id resid.ResId) identity {
	return identity{id.Group, id.Version, id.Kind, id.EffectiveNamespace(), id.Name}
}

// accumulator holds what a kustomization has gathered so far.
type accumulator struct {
	objects []*object
	// identities are those of the objects. It is nil if they may have changed.
	identities map[identity]bool
	specs      *fieldSpecs
	vars       []variable
	// lacksObjects is set if a base, a file or a chart was left out because it has not been pulled.
	lacksObjects bool
}

type variable struct {
	types.Var
	place Place
}

// add appends objects, and fails if any two are the same.
func (a *accumulator) add(objects []*object) error {
	if a.identities == nil {
		a.objects, objects, a.identities = nil, slices.Concat(a.objects, objects), map[identity]bool{}
	}
	for _, o := range objects {
		id := identityOf(o.CurId())
		if a.identities[id] {
			return &Failure{Cause: Duplicate, Subject: id.kind + " " + id.name}
		}
		a.objects, a.identities[id] = append(a.objects, o), true
	}
	if len(a.objects) > manifest.MaxDocuments {
		return &Failure{Cause: PastLimit, Words: manifest.ErrTooMany.Error()}
	}
	return nil
}

func (a *accumulator) checkUnique() error { return a.add(nil) }

func (b *build) merge(a, other *accumulator) (err error) {
	if err := a.add(other.objects); err != nil {
		return err
	}
	a.lacksObjects = a.lacksObjects || other.lacksObjects
	if a.specs, err = b.specs.merge(a.specs, other.specs); err != nil {
		return err
	}
	return a.addVars(other.vars...)
}

// change runs a transformer on some of the objects. It may delete them, but not add any.
func (a *accumulator) change(step Step, targets []*object, transform func(resmap.ResMap) error) error {
	if err := transform(resMapOf(targets)); err != nil {
		return err
	}
	record(step, targets...)
	a.objects, a.identities = slices.DeleteFunc(a.objects, func(o *object) bool { return o.IsNilOrEmpty() }), nil
	return nil
}

// resMapOf puts objects in a ResMap by way of a filter, since Append takes quadratic time.
func resMapOf(objects []*object) resmap.ResMap {
	nodes := make([]*yaml.RNode, len(objects))
	for i, o := range objects {
		nodes[i] = &o.RNode
	}
	m := resmap.New()
	_ = m.ApplyFilter(kio.FilterFunc(func([]*yaml.RNode) ([]*yaml.RNode, error) { return nodes, nil }))
	for i, r := range m.Resources() {
		objects[i].Resource = r
	}
	return m
}

// among returns the objects whose resources a ResMap of them has given.
func among(objects []*object, resources []*resource.Resource) []*object {
	chosen := make(map[*resource.Resource]bool, len(resources))
	for _, r := range resources {
		chosen[r] = true
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return !chosen[o.Resource] })
}

// absorb adds what a generator made, or merges it with the objects that it is for.
func (b *build) absorb(a *accumulator, step Step, generated resmap.ResMap) error {
	m := resMapOf(a.objects)
	if a.lacksObjects {
		createInPlaceOfAbsent(m, generated)
		if mergesIntoAbsent(m, generated) {
			return nil
		}
	}
	if err := m.AbsorbAll(generated); err != nil {
		return err
	}
	for i, r := range m.Resources() {
		switch {
		case i == len(a.objects):
			a.objects = append(a.objects, b.newObject(r, Source{Step: step}))
		case r != a.objects[i].Resource:
			a.objects[i].Resource, a.objects[i].patched = r, true
			record(step, a.objects[i])
		}
	}
	a.identities = nil
	return nil
}
