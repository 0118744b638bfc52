// Package snapshot holds what is known of a cluster's live objects, and
// defines the ClusterSnapshot format in which users store that.
package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/nearest"
)

// Snapshot is a set of live objects. A nil one is empty.
type Snapshot struct {
	// Version is the server's, if it was recorded.
	Version *release.Version

	all              []*manifest.Object
	byID             map[known.ID]*manifest.Object
	byKind           map[schema.GroupKind][]*manifest.Object
	searched, unread coverage
	unreadAreas      []Area
	kinds            kindEvidence
}

// New gathers live objects, and those that ClusterSnapshots among them hold.
func New(objects []*manifest.Object) (*Snapshot, error) {
	s := &Snapshot{
		byID: map[known.ID]*manifest.Object{}, byKind: map[schema.GroupKind][]*manifest.Object{},
		searched: coverage{}, unread: coverage{},
	}
	for _, object := range objects {
		if object.GVK.Group != known.ClusterSnapshot.Group {
			s.add(object)
		} else if err := s.unpack(object); err != nil {
			return nil, fmt.Errorf("%s: %w", object.Doc.Where(), err)
		}
	}
	return s, nil
}

func (s *Snapshot) unpack(stored *manifest.Object) error {
	root := stored.Tree()
	header, err := readHeader(root)
	if err != nil {
		return err
	}
	if header.ServerVersion != "" && s.Version == nil {
		version, err := release.ParseVersion(header.ServerVersion)
		if err != nil {
			return fmt.Errorf("serverVersion: %w", err)
		}
		s.Version = &version
	}
	s.searched.add(header.Searched)
	s.kinds.add(header)
	s.unread.add(header.Unread)
	s.unreadAreas = append(s.unreadAreas, header.Unread...)

	items := root.Get("objects")
	if items.IsSet() && items.Kind() != tree.List {
		return fmt.Errorf("objects is %s, not a list", items.Kind())
	}
	for i := range items.Items() {
		live, ok := stored.Embedded(&items.Children[i])
		if !ok {
			return fmt.Errorf("objects[%d] is not an object with apiVersion and kind", i)
		}
		s.add(live)
	}
	return nil
}

func readHeader(root *tree.Node) (header Header, err error) {
	const upgrade = "upgrade knvet, or record the snapshot again with this one"
	if written := root.Get("kind").Str(); written != known.ClusterSnapshot.Kind {
		return header, fmt.Errorf("the kind of a snapshot is %s, not %s", known.ClusterSnapshot.Kind, written)
	}
	if written := root.Get("apiVersion").Str(); written != apiVersion {
		return header, fmt.Errorf("the snapshot has apiVersion %s, and this knvet reads %s; %s", written, apiVersion, upgrade)
	}
	if written := root.Get("formatVersion").Int(); written > FormatVersion {
		return header, fmt.Errorf("the snapshot has formatVersion %d, and this knvet reads up to %d; %s", written, FormatVersion, upgrade)
	}
	if err := checkFieldNames(root); err != nil {
		return header, err
	}
	fields := root.Filter(func(field *tree.Node) bool { return field.Key != "objects" && field.Key != "serverVersion" })
	if err := fields.Decode(&header); err != nil {
		return header, fmt.Errorf("not a ClusterSnapshot: %w", err)
	}
	// As written, since a bare 1.30 is not 1.3.
	if version := root.Get("serverVersion"); version.IsSet() {
		header.ServerVersion = version.Text
	}
	for _, area := range append(header.Searched, header.Unread...) {
		if area.Kind == "" {
			return header, errors.New("an entry of searched or unread has no kind")
		}
	}
	return header, nil
}

// checkFieldNames refuses a misspelt field, which would make a snapshot say less, or more, than was meant.
func checkFieldNames(root *tree.Node) error {
	check := func(holder *tree.Node, of reflect.Type, names ...string) error {
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
		for _, field := range holder.Fields() {
			if meant, near := nearest.To(field.Key, names); !near {
				return fmt.Errorf("a ClusterSnapshot has no field %q; the fields there are %s", field.Key, strings.Join(names, ", "))
			} else if meant != field.Key {
				return fmt.Errorf("a ClusterSnapshot has no field %q; did you mean %s?", field.Key, meant)
			}
		}
		return nil
	}
	err := check(root, reflect.TypeFor[Header](), "apiVersion", "kind", "metadata", "objects")
	for _, area := range slices.Concat(root.Get("searched").Items(), root.Get("unread").Items()) {
		err = cmp.Or(err, check(&area, reflect.TypeFor[Area]()))
	}
	return err
}

// InNamespace returns the snapshot with a namespace for each object that needs one and names none.
func (s *Snapshot) InNamespace(namespace string, isNamespaced func(*manifest.Object) bool) *Snapshot {
	lacksOne := func(live *manifest.Object) bool { return live.Namespace == "" && isNamespaced(live) }
	if namespace == "" || !slices.ContainsFunc(s.All(), lacksOne) {
		return s
	}
	placed := *s
	placed.all, placed.byID, placed.byKind = nil, map[known.ID]*manifest.Object{}, map[schema.GroupKind][]*manifest.Object{}
	for _, live := range s.all {
		if lacksOne(live) {
			live = new(*live)
			live.Namespace = namespace
		}
		placed.add(live)
	}
	return &placed
}

func (s *Snapshot) add(object *manifest.Object) {
	id := IDOf(object)
	if s.byID[id] == nil {
		s.byID[id] = object
		s.all, s.byKind[id.GroupKind] = append(s.all, object), append(s.byKind[id.GroupKind], object)
	}
}

// IDOf identifies a live object.
func IDOf(live *manifest.Object) known.ID {
	return known.ID{GroupKind: live.GroupKind(), Namespace: live.Namespace, Name: live.Name}
}

// Get returns a live object, or nil.
func (s *Snapshot) Get(id known.ID) *manifest.Object {
	if s == nil {
		return nil
	}
	return s.byID[id]
}

// All returns every live object.
func (s *Snapshot) All() []*manifest.Object {
	if s == nil {
		return nil
	}
	return s.all
}

// OfKind returns the live objects of a kind.
func (s *Snapshot) OfKind(kind schema.GroupKind) []*manifest.Object {
	if s == nil {
		return nil
	}
	return s.byKind[kind]
}
