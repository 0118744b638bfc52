// Package compare tells the findings that a change brings from those that its base has too.
package compare

import (
	"regexp"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
)

// Sync holds the findings of one sync on both sides. It may be on one side only.
type Sync struct {
	Cluster    string
	Head, Base []diag.Diagnostic
}

// fault is what stays the same of a finding as lines and files move.
type fault struct {
	diag.Identity
	severity diag.Severity
	text     string
}

var (
	// moving matches what a message says of places: paths of files, lines, and positions in lists.
	moving = regexp.MustCompile(`[^\s"'(]+\.(ya?ml|json|tpl)(:\d+)*|\blines? \d+|\[\d+\]`)
	// nameHash matches the suffix that kustomize gives a generated object.
	nameHash = regexp.MustCompile(`-[245-9bcdfghkmt]{10}\b`)
)

func faultOf(f *diag.Diagnostic, withFile bool) fault {
	key := fault{Identity: f.Identity(""), severity: f.Severity, text: f.Group}
	if f.Group == "" {
		key.Name, key.text = nameHash.ReplaceAllString(key.Name, ""), nameHash.ReplaceAllString(moving.ReplaceAllString(f.Message, ""), "")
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
func KeepNew(syncs []Sync) {
	hideGroups(syncs)
	var gone []diag.Diagnostic
	for i := range syncs {
		s := &syncs[i]
		s.Head, s.Base = cancel(s.Head, s.Base, true)
		s.Head, s.Base = cancel(s.Head, s.Base, false)
		gone = append(gone, s.Base...)
	}
	left := count(gone, false)
	for i := range syncs {
		syncs[i].Head = left.take(syncs[i].Head, false)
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
		syncs[i].Head = slices.DeleteFunc(slices.Clone(s.Head), func(f diag.Diagnostic) bool {
			return f.Severity == diag.Warning && had[group{s.Cluster, f.Group, f.Rule}]
		})
	}
}

// cancel returns what is left of two lists once those that are in both are taken out.
func cancel(head, base []diag.Diagnostic, withFile bool) (_, _ []diag.Diagnostic) {
	return count(base, withFile).take(head, withFile), count(head, withFile).take(base, withFile)
}

type counts map[fault]int

func count(findings []diag.Diagnostic, withFile bool) counts {
	c := counts{}
	for i := range findings {
		c[faultOf(&findings[i], withFile)]++
	}
	return c
}

// take returns the findings for which no count is left. An internal fault is never hidden.
func (c counts) take(findings []diag.Diagnostic, withFile bool) []diag.Diagnostic {
	return slices.DeleteFunc(slices.Clone(findings), func(f diag.Diagnostic) bool {
		key := faultOf(&f, withFile)
		c[key]--
		return c[key] >= 0 && f.Rule != analysis.InternalFault
	})
}
