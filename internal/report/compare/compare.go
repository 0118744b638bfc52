// Package compare tells the findings that a change brings from those that its base has too.
package compare

import (
	"path"
	"regexp"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
)

// Sync holds the findings of one sync on both sides. It may be on one side only.
type Sync struct {
	Cluster    string
	Head, Base []diag.Finding
}

// fault is what stays the same of a finding as lines and files move.
type fault struct {
	diag.Identity
	severity diag.Severity
	text     string
}

// Moved holds the names, without directory, of the files that the change touches.
// A message is the same if it names one of these in place of another.
type Moved map[string]bool

var (
	// fileName matches a path in a message, and position a line or a place in a list.
	fileName = regexp.MustCompile(`[^\s"'(]+\.(ya?ml|json|tpl)`)
	position = regexp.MustCompile(`(?:(\.(?:ya?ml|json|tpl))(?::\d+)+)|\blines? \d+|\[\d+\]`)
	// nameHash matches the suffix that kustomize gives a generated object.
	nameHash = regexp.MustCompile(`-[245-9bcdfghkmt]{10}\b`)
)

// withoutPlaces takes out of a message what moves as files are edited.
func (m Moved) withoutPlaces(message string) string {
	return fileName.ReplaceAllStringFunc(position.ReplaceAllString(message, "$1"), func(name string) string {
		if m[path.Base(name)] {
			return ""
		}
		return name
	})
}

func (m Moved) faultOf(f *diag.Finding, withFile bool) fault {
	key := fault{Identity: f.Identity(""), severity: f.Severity, text: f.Group}
	if f.Group == "" {
		key.Name, key.text = nameHash.ReplaceAllString(key.Name, ""), nameHash.ReplaceAllString(m.withoutPlaces(f.Message), "")
	} else {
		// It names whichever of its objects comes first.
		key.Identity = diag.Identity{Rule: f.Rule}
	}
	if withFile {
		key.File = f.File
	}
	return key
}

// KeepNew takes out of each Head the findings that a Base has too: that of the same sync, or
// else one that another sync no longer has, as when an object moves. Each hides only one.
func (m Moved) KeepNew(syncs []Sync) {
	hideGroups(syncs)
	var gone []diag.Finding
	for i := range syncs {
		s := &syncs[i]
		s.Head, s.Base = m.cancel(s.Head, s.Base, true)
		s.Head, s.Base = m.cancel(s.Head, s.Base, false)
		gone = append(gone, s.Base...)
	}
	left := m.count(gone, false)
	for i := range syncs {
		syncs[i].Head = left.take(syncs[i].Head)
	}
}

// hideGroups takes out each warning that stands for many objects, if any sync of the cluster had it.
func hideGroups(syncs []Sync) {
	type group struct {
		cluster, name string
		rule          diag.RuleID
	}
	had := map[group]bool{}
	for _, s := range syncs {
		for _, f := range s.Base {
			if f.Group != "" {
				had[group{s.Cluster, f.Group, f.Rule}] = true
			}
		}
	}
	for i, s := range syncs {
		syncs[i].Head = slices.DeleteFunc(slices.Clone(s.Head), func(f diag.Finding) bool {
			return f.Severity == diag.Warning && had[group{s.Cluster, f.Group, f.Rule}]
		})
	}
}

// cancel returns what is left of two lists once those that are in both are taken out.
func (m Moved) cancel(head, base []diag.Finding, withFile bool) (_, _ []diag.Finding) {
	return m.count(base, withFile).take(head), m.count(head, withFile).take(base)
}

// counts says how often each fault is in some findings.
type counts struct {
	faultOf func(*diag.Finding) fault
	left    map[fault]int
}

func (m Moved) count(findings []diag.Finding, withFile bool) counts {
	c := counts{func(f *diag.Finding) fault { return m.faultOf(f, withFile) }, map[fault]int{}}
	for i := range findings {
		c.left[c.faultOf(&findings[i])]++
	}
	return c
}

// take returns the findings for which no count is left. An internal fault is never hidden.
func (c counts) take(findings []diag.Finding) []diag.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool {
		key := c.faultOf(&f)
		c.left[key]--
		return c.left[key] >= 0 && f.Rule != analysis.InternalFault
	})
}
