package snapshot

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
)

// kindEvidence is what a snapshot's header shows of the kinds that the cluster serves.
type kindEvidence struct {
	// unserved is nil unless a header lists the kinds that the cluster lacks.
	unserved []string
	// recorded is set if knvet snapshot wrote the header. Before it listed those
	// kinds, it asked for a kind's CRD exactly when the cluster served the kind.
	recorded bool
	// searched holds the kinds whose objects were looked for, and askedFor the names of CRDs, by group.
	searched map[schema.GroupKind]bool
	askedFor map[string][]string
}

func (e *kindEvidence) add(header Header) {
	if e.searched == nil {
		e.searched, e.askedFor = map[schema.GroupKind]bool{}, map[string][]string{}
	}
	if header.Unserved != nil {
		e.unserved = append(header.Unserved, e.unserved...)
	}
	for _, area := range header.Searched {
		e.searched[area.GroupKind()] = true
	}
	for _, area := range slices.Concat(header.Searched, header.Unread) {
		for _, name := range area.Names {
			if _, group, _ := strings.Cut(name, "."); area.GroupKind() == known.CRD {
				e.askedFor[group] = append(e.askedFor[group], name)
			}
		}
	}
	// Every recording has these, and hardly a snapshot that someone wrote.
	e.recorded = header.FormatVersion > 0 && header.ServerVersion != "" && slices.ContainsFunc(slices.Concat(header.Searched, header.Unread),
		func(area Area) bool { return area.Kind == "ValidatingAdmissionPolicyBinding" })
}

// HasKind reports whether the snapshot holds an object of a custom kind, or its CRD.
func (s *Snapshot) HasKind(kind schema.GroupKind) bool {
	defines := func(crd *manifest.Object) bool {
		return strings.HasSuffix(crd.Name, "."+kind.Group) && crd.Tree().Get("spec", "names", "kind").Str() == kind.Kind
	}
	return len(s.OfKind(kind)) > 0 || slices.ContainsFunc(s.OfKind(known.CRD), defines)
}

// LacksKind reports whether the cluster is known not to serve a custom kind, whose CRD would have the given name.
func (s *Snapshot) LacksKind(kind schema.GroupKind, crd string) bool {
	if s == nil || s.HasKind(kind) || s.Get(known.ID{GroupKind: known.CRD, Name: crd}) != nil {
		return false
	}
	if s.kinds.unserved != nil {
		return slices.Contains(s.kinds.unserved, kind.String())
	}
	if !s.kinds.recorded {
		return s.Looked(known.ID{GroupKind: known.CRD, Name: crd})
	}
	// A CRD that was asked for and not found, or not read, may be this kind's: an aggregated API has none.
	return s.kinds.searched[kind] && !slices.ContainsFunc(s.kinds.askedFor[kind.Group], func(name string) bool {
		return s.Get(known.ID{GroupKind: known.CRD, Name: name}) == nil
	})
}
