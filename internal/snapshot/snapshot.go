// Package snapshot holds what is known of a cluster's live objects.
package snapshot

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/known"
	"github.com/knvet/knvet/internal/manifest"
	"github.com/knvet/knvet/internal/release"
	"github.com/knvet/knvet/internal/tree"
)

// Snapshot is a set of live objects. A nil one is empty.
type Snapshot struct {
	// Version is the server's, if it was recorded.
	Version *release.Version

	byID   map[known.ID]*manifest.Object
	byKind map[schema.GroupKind][]*manifest.Object
}

// New gathers live objects, and those that ClusterSnapshots among them hold.
func New(objects []*manifest.Object) (*Snapshot, error) {
	s := &Snapshot{byID: map[known.ID]*manifest.Object{}, byKind: map[schema.GroupKind][]*manifest.Object{}}
	for _, object := range objects {
		if !object.Is(known.ClusterSnapshot) {
			s.add(object)
			continue
		}
		items := object.Tree().Get("objects")
		if items.IsSet() && items.Kind() != tree.List {
			return nil, fmt.Errorf("%s: objects is %s, not a list", object.Doc.Where(), items.Kind())
		}
		for i := range items.Items() {
			live, ok := object.Embedded(&items.Children[i])
			if !ok {
				return nil, fmt.Errorf("%s: objects[%d] is not an object with apiVersion and kind", object.Doc.Where(), i)
			}
			s.add(live)
		}
	}
	return s, nil
}

func (s *Snapshot) add(object *manifest.Object) {
	id := known.ID{GroupKind: object.GroupKind(), Namespace: object.Namespace, Name: object.Name}
	if s.byID[id] == nil {
		s.byID[id] = object
		s.byKind[id.GroupKind] = append(s.byKind[id.GroupKind], object)
	}
}

// Get returns a live object, or nil.
func (s *Snapshot) Get(id known.ID) *manifest.Object {
	if s == nil {
		return nil
	}
	return s.byID[id]
}

// OfKind returns the live objects of a kind.
func (s *Snapshot) OfKind(kind schema.GroupKind) []*manifest.Object {
	if s == nil {
		return nil
	}
	return s.byKind[kind]
}
