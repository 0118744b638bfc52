package gke

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Object is a manifest in the namespace that it is applied to.
type Object struct {
	*manifest.Object
	Namespace string
}

// Package is what triggers look at. It is not safe for concurrent use.
type Package struct {
	Objects []Object
	// Live returns an object as the cluster has it, or nil. It is itself nil without a snapshot.
	Live func(Object) *tree.Node
	// Pruned returns the live objects of a kind that applying the package would delete.
	Pruned func(schema.GroupKind) []Object

	read    map[schema.GroupKind][]parsed
	runners []parsed
	pods    []pod
}

// Match is the field of an object that shows a trigger.
type Match struct {
	Object Object
	Path   diag.Path
	// detail takes the place of the trigger's own words.
	detail string
}

type parsed struct {
	Object
	root manifest.Field
}

type pod struct {
	owner Object
	workload.Pod
}

// ofKind parses the objects of a kind, once for all triggers.
func (p *Package) ofKind(group, kind string) []parsed {
	wanted := schema.GroupKind{Group: group, Kind: kind}
	if _, done := p.read[wanted]; !done {
		if p.read == nil {
			p.read = map[schema.GroupKind][]parsed{}
		}
		p.read[wanted] = parallel.Map(p.where(func(o Object) bool { return o.Is(wanted) }), parse)
	}
	return p.read[wanted]
}

// workloads parses the objects that may run Pods, once for all triggers.
func (p *Package) workloads() []parsed {
	if p.runners == nil {
		p.runners = parallel.Map(p.where(mayRunPods), parse)
	}
	return p.runners
}

func (p *Package) allPods() []pod {
	if p.pods == nil {
		for _, o := range p.workloads() {
			p.pods = append(p.pods, o.pods()...)
		}
	}
	return p.pods
}

func (p *Package) where(keep func(Object) bool) []Object {
	return slices.DeleteFunc(slices.Clone(p.Objects), func(o Object) bool { return !keep(o) })
}

func mayRunPods(o Object) bool { return workload.Possible(o.GroupKind()) }

func parse(o Object) parsed { return parsed{o, manifest.Field{Node: o.Tree()}} }

func (o parsed) pods() []pod {
	var pods []pod
	for _, template := range workload.Pods(o.GroupKind(), o.root.Node) {
		pods = append(pods, pod{o.Object, template})
	}
	return pods
}
