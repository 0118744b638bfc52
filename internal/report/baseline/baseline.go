// Package baseline records the findings that a team has accepted for now, so
// that a later run fails only on new ones.
package baseline

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/workspace"
)

// entry stands for Count findings that are alike.
type entry struct {
	diag.Identity
	Group    string        `json:"group,omitempty"`
	Severity diag.Severity `json:"severity"`
	Count    int           `json:"count"`

	// source is the file of a finding's object. It is not stored.
	source string
}

// Baseline is the content of one file. Its paths start at that file's directory.
type Baseline struct {
	name, dir string
	entries   []entry
	// paths holds each finding's file as the baseline spells it.
	paths map[string]string
}

// New returns the baseline, to be stored under name, that records the findings.
func New(name string, findings []diag.Finding) *Baseline {
	b := &Baseline{name: name, dir: realPath(filepath.Dir(name)), paths: map[string]string{}}
	counts := map[entry]int{}
	for _, f := range findings {
		if f.Rule != analysis.InternalFault {
			counts[entry{Identity: f.Identity(b.relative(f.File)), Group: f.Group, Severity: f.Severity}]++
		}
	}
	for e, count := range counts {
		e.Count = count
		b.entries = append(b.entries, e)
	}
	slices.SortFunc(b.entries, func(a, b entry) int { return slices.Compare(a.order(), b.order()) })
	return b
}

func (e entry) order() []string {
	return []string{e.File, e.Kind, e.APIGroup, e.Namespace, e.Name, string(e.Rule), e.Field, e.Group, string(e.Severity)}
}

// realPath is absolute and, as far as it exists, free of links, so that every spelling of a path gives the same.
func realPath(name string) string { return workspace.RealPath(workspace.Disk{}, name) }

// stdin is the file of findings in piped input.
const stdin = "<stdin>"

func (b *Baseline) relative(file string) string {
	if file == "" || file == stdin {
		return file
	}
	if b.paths[file] == "" {
		path := realPath(file)
		if relative, err := filepath.Rel(b.dir, path); err == nil {
			path = relative
		}
		b.paths[file] = filepath.ToSlash(path)
	}
	return b.paths[file]
}

// Hide takes the recorded findings out of the result. checked names the files
// and directories of the run: a note tells of what was recorded there and is gone.
func (b *Baseline) Hide(result *diag.Result, checked []string) {
	left, covers := slices.Clone(b.entries), b.coverage(checked)
	found := make([]entry, len(result.Findings))
	for i, f := range result.Findings {
		found[i] = entry{Identity: f.Identity(b.relative(f.File)), Group: f.Group, Severity: f.Severity, Count: 1, source: b.relative(f.Source)}
	}
	for _, way := range b.ways(covers) {
		way.match(found, left)
	}

	fresh, hidden := []diag.Finding{}, map[diag.Identity]int{}
	for _, e := range found {
		hidden[e.Identity] += 1 - e.Count
	}
	for i, f := range result.Findings {
		if found[i].Count == 0 && f.OfChange {
			fresh = append(fresh, f)
		}
		if found[i].Count == 0 {
			continue
		}
		if same := hidden[found[i].Identity]; same > 0 {
			f.Help += fmt.Sprintf("; the baseline hides %d more like it here, and cannot tell which is new", same)
		}
		fresh = append(fresh, f)
	}
	result.Summary.Baselined, result.Findings = len(result.Findings)-len(fresh), fresh
	result.Recount()
	b.noteFixed(result, left, covers)
}

func (b *Baseline) isGone(e entry) bool {
	_, err := os.Lstat(filepath.Join(b.dir, e.File))
	return e.File != stdin && errors.Is(err, fs.ErrNotExist)
}

// coverage returns the test of whether the run has checked an entry's file.
func (b *Baseline) coverage(checked []string) func(entry) bool {
	scope, piped := workspace.Scope{}, slices.Contains(checked, "-")
	for _, path := range checked {
		scope[realPath(path)] = true
	}
	return func(e entry) bool {
		return e.File == stdin && piped || e.File != stdin && scope.Has(filepath.Join(b.dir, e.File))
	}
}

func (b *Baseline) noteFixed(result *diag.Result, left []entry, covers func(entry) bool) {
	fixed := 0
	for _, e := range left {
		if e.Count > 0 && covers(e) {
			fixed += e.Count
		}
	}
	if fixed > 0 {
		result.Summary.Notes = append(result.Summary.Notes,
			fmt.Sprintf("%s records findings that are gone (%d); write it again with --write-baseline, "+
				"or they could return unseen", b.name, fixed))
	}
}
