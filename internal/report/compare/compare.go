// Package compare separates the findings that a change brings from those that its base has too.
package compare

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

// Sync holds the findings of one sync on one side.
type Sync struct {
	// Cluster has the same name on both sides.
	Cluster string
	// Declared is set if the repository says that the sync is applied.
	Declared bool
	Findings []diag.Finding
	// Earlier is the same sync in the base, or nil.
	Earlier *Sync
}

// fault is what stays the same of a finding as lines and files move.
type fault struct {
	diag.Identity
	text string
}

func faultOf(f *diag.Finding) fault {
	if f.Group != "" {
		// It names whichever of its objects comes first.
		return fault{diag.Identity{Rule: f.Rule}, f.Group}
	}
	key := fault{f.Identity(""), f.Message}
	key.Name = known.WithoutNameHash(key.Name)
	for _, part := range movingParts(f) {
		key.text = strings.ReplaceAll(key.text, part, "")
	}
	return key
}

// movingParts returns the finding's own data that its message may repeat, and that changes as files are edited.
func movingParts(f *diag.Finding) (parts []string) {
	for _, related := range f.Related {
		parts = append(parts, fmt.Sprintf("%s:%d", related.File, related.Line), related.File)
	}
	if f.File != "" {
		parts = append(parts, f.File, path.Base(f.File))
	}
	for _, step := range f.Path {
		if step.InList {
			parts = append(parts, fmt.Sprintf("[%d]", step.Index))
		}
	}
	if r := f.Resource; r != nil {
		parts = append(parts, strings.TrimPrefix(r.Name, known.WithoutNameHash(r.Name)))
	}
	return parts
}

// old is a finding of the base.
type old struct {
	*diag.Finding
	sync *Sync
	used bool
}

// scope is where a finding of the base is looked for. Its empty parts match any.
type scope struct {
	fault
	sync *Sync
	file string
}

// New returns, for each sync of the head, the findings that the base lacks. A finding is looked
// for in the same sync, and then among those that other syncs have lost. Each hides only one.
func New(head, base []*Sync) [][]diag.Finding {
	olds := map[scope][]*old{}
	for _, s := range base {
		for i := range s.Findings {
			o := &old{Finding: &s.Findings[i], sync: s}
			f := faultOf(o.Finding)
			for _, key := range []scope{{f, s, o.File}, {f, s, ""}, {fault: f}} {
				olds[key] = append(olds[key], o)
			}
		}
	}
	fresh := make([][]diag.Finding, len(head))
	for i, s := range head {
		fresh[i] = slices.Clone(s.Findings)
	}
	for _, scopeOf := range []func(*Sync, *diag.Finding) scope{
		func(s *Sync, f *diag.Finding) scope { return scope{faultOf(f), s.earlier(), f.File} },
		func(s *Sync, f *diag.Finding) scope { return scope{faultOf(f), s.earlier(), ""} },
		func(_ *Sync, f *diag.Finding) scope { return scope{fault: faultOf(f)} },
	} {
		for i, s := range head {
			fresh[i] = slices.DeleteFunc(fresh[i], func(f diag.Finding) bool { return hide(s, &f, olds, scopeOf(s, &f)) })
		}
	}
	return fresh
}

// earlier returns a sync without findings for one that is new.
func (s *Sync) earlier() *Sync {
	if s.Earlier == nil {
		return s
	}
	return s.Earlier
}

// hide uses up a finding of the base that stands for f, and reports whether there was one.
func hide(s *Sync, f *diag.Finding, olds map[scope][]*old, where scope) bool {
	if f.OfChange || f.Rule == analysis.InternalFault {
		return false
	}
	for len(olds[where]) > 0 && olds[where][0].used {
		olds[where] = olds[where][1:]
	}
	for _, o := range olds[where] {
		if !o.used && o.covers(s, f) {
			// A warning that counts its objects stands for all of its cluster.
			o.used = f.Group == "" || f.Severity == diag.Error
			return true
		}
	}
	return false
}

// covers reports whether the same fault does no more harm in the head than it did in the base.
func (o *old) covers(s *Sync, f *diag.Finding) bool {
	switch {
	case f.Severity == diag.Error && o.Severity != diag.Error:
		return false
	case s.Declared && !o.sync.Declared:
		// The change switches it on, unless an entry point of the cluster applied it.
		return o.sync != s.Earlier && o.sync.Cluster == s.Cluster && o.File != f.File
	case o.sync == s.Earlier || o.sync.Cluster == s.Cluster:
		return true
	case s.Declared:
		return false
	default:
		// A file that stays where it was, and that another package now includes, is switched on there.
		return o.sync.Declared || o.File != f.File
	}
}
