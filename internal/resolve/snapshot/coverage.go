package snapshot

import "github.com/knvet/knvet/internal/kube/known"

// coverage is a set of areas, one entry to a name. An empty namespace or name stands for all.
type coverage map[spot]bool

type spot struct {
	known.ID
	only Filter
}

func (c coverage) add(areas []Area) {
	for _, area := range areas {
		names := area.Names
		if len(names) == 0 {
			names = []string{""}
		}
		for _, name := range names {
			c[spot{known.ID{GroupKind: area.GroupKind(), Namespace: area.Namespace, Name: name}, area.Only}] = true
		}
	}
}

func (c coverage) has(id known.ID, only Filter) bool {
	return c[spot{id, only}] || c[spot{known.ID{GroupKind: id.GroupKind, Namespace: id.Namespace}, only}] || c[spot{known.ID{GroupKind: id.GroupKind}, only}]
}

// Looked reports whether the snapshot would hold the object had it existed, so that its
// absence is evidence. An empty name asks about all objects of the kind in the namespace.
func (s *Snapshot) Looked(id known.ID) bool { return s != nil && s.searched.has(id, "") }

// LookedFor is Looked for only those objects that pass the filter.
func (s *Snapshot) LookedFor(id known.ID, only Filter) bool {
	return s.Looked(id) || s != nil && s.searched.has(id, only)
}

// Lacks reports whether the object is known not to exist.
func (s *Snapshot) Lacks(id known.ID) bool { return s.Get(id) == nil && s.Looked(id) }

// CouldNotRead reports whether the snapshot tried to read the object, and failed.
func (s *Snapshot) CouldNotRead(id known.ID) bool {
	return s != nil && s.Get(id) == nil && !s.Looked(id) && s.unread.has(id, "")
}

// Unread returns the areas that the snapshot tried to read, and could not.
func (s *Snapshot) Unread() []Area {
	if s == nil {
		return nil
	}
	return s.unreadAreas
}
