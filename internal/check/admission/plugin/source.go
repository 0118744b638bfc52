package plugin

import (
	"slices"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Source is an object on a cluster: one that a sync applies, local config, or one of the snapshot.
type Source struct {
	target.PlacedObject
	// Sync declares the object, or else has the snapshot that holds it.
	Sync *target.Sync
	Live bool
}

// LiveSource returns an object that a sync knows to be on its cluster.
func LiveSource(sync *target.Sync, live *manifest.Object) Source {
	object := &target.Object{Object: live, Type: sync.Catalog.Lookup(live.GVK), Unknown: live.Doc.Unknown}
	return Source{PlacedObject: target.PlacedObject{Object: object, Namespace: live.Namespace}, Sync: sync, Live: true}
}

// Applied reports whether a sync sends the object.
func (s Source) Applied() bool { return !s.Live && !s.Local }

// Emulate runs work with the feature gates of the source's server. The work must not decode an object.
func (s Source) Emulate(work func()) { apiserver.Emulate(s.Sync.Features, work) }

// Refuses reports whether the source is applied and invalid. That is one fault, and it configures nothing.
func (c *Cluster) Refuses(s Source) bool {
	return s.Applied() && slices.ContainsFunc(c.server.Create(s.Sync, s.Object).Faults, func(f apiserver.Fault) bool {
		return f.Reason == apiserver.Invalid || f.Reason == apiserver.UnknownField || f.Reason == apiserver.WrongType
	})
}

// Decode fills a Go value from a source. It reports whether that is one that the cluster can hold.
func (c *Cluster) Decode(s Source, into any) bool {
	return !c.Refuses(s) && c.server.Request(s.Sync, s.Object).Object.Decode(into) == nil
}

// UnknownAt names a variable or encrypted value of the source at or below a path, or is empty.
func (s Source) UnknownAt(path diag.Path) string {
	if s.Unknown.Touches(path) {
		return UnknownVariable
	}
	return ""
}

// sourceIndex holds the sources of one kind: the first of each name.
type sourceIndex struct {
	all         []Source
	byID        map[known.ID]Source
	byNamespace map[string][]Source
}

func newSourceIndex(sources []Source) *sourceIndex {
	index := &sourceIndex{byID: map[known.ID]Source{}, byNamespace: map[string][]Source{}}
	for _, s := range sources {
		if _, seen := index.byID[s.ID()]; !seen {
			index.byID[s.ID()] = s
			index.all, index.byNamespace[s.Namespace] = append(index.all, s), append(index.byNamespace[s.Namespace], s)
		}
	}
	return index
}
