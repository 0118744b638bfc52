// Package baseline records the findings that a team has accepted for now, so
// that a later run fails only on new ones.
package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
)

// entry stands for Count findings that are alike.
type entry struct {
	diag.Identity
	Group    string        `json:"group,omitempty"`
	Severity diag.Severity `json:"severity"`
	Count    int           `json:"count"`
}

// Baseline is the content of one file. Its paths start at that file's directory.
type Baseline struct {
	name, dir string
	entries   []entry
}

// New returns the baseline, to be stored under name, that records the findings.
func New(name string, findings []diag.Diagnostic) *Baseline {
	b := &Baseline{name: name, dir: realPath(filepath.Dir(name))}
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
func realPath(name string) string {
	absolute, _ := filepath.Abs(name)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return cmp.Or(resolved, absolute)
}

// stdin is the file of findings in piped input.
const stdin = "<stdin>"

func (b *Baseline) relative(file string) string {
	if file == "" || file == stdin {
		return file
	}
	path := realPath(file)
	if relative, err := filepath.Rel(b.dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Hide takes the recorded findings out of the result. checked names the files
// and directories of the run: a note tells of what was recorded there and is gone.
func (b *Baseline) Hide(result *diag.Result, checked []string) {
	left := slices.Clone(b.entries)
	found := make([]entry, len(result.Findings))
	for i, f := range result.Findings {
		found[i] = entry{Identity: f.Identity(b.relative(f.File)), Group: f.Group, Severity: f.Severity, Count: 1}
	}
	match(found, left, func(e entry) (entry, bool) { return entry{Identity: e.Identity}, true }, nil)
	// A finding that stands for many objects names whichever comes first.
	match(found, left, func(e entry) (entry, bool) {
		return entry{Identity: diag.Identity{Rule: e.Rule}, Group: e.Group}, e.Group != ""
	}, func(e entry) bool { return b.covers(checked, e.File) })
	// An object takes its findings along when its file is renamed.
	match(found, left, func(e entry) (entry, bool) {
		e.File = ""
		return entry{Identity: e.Identity}, e.Name != ""
	}, b.isGone)

	fresh, hidden := []diag.Diagnostic{}, map[diag.Identity]int{}
	for _, e := range found {
		hidden[e.Identity] += 1 - e.Count
	}
	for i, f := range result.Findings {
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
	b.noteMended(result, left, checked)
}

// match lets each finding use up one count of an eligible entry with the same key.
func match(found, recorded []entry, keyOf func(entry) (entry, bool), eligible func(entry) bool) {
	byKey := map[entry][]*entry{}
	for i, e := range recorded {
		if key, has := keyOf(e); has && e.Count > 0 && (eligible == nil || eligible(e)) {
			byKey[key] = append(byKey[key], &recorded[i])
		}
	}
	// An accepted error covers a warning, but a warning that became an error is new.
	for _, sameSeverity := range []bool{true, false} {
		for i := range found {
			f := &found[i]
			key, _ := keyOf(*f)
			for _, e := range byKey[key] {
				covers := e.Severity == f.Severity || !sameSeverity && e.Severity == diag.Error
				if covers && f.Count > 0 && e.Count > 0 && f.Rule != analysis.InternalFault {
					f.Count, e.Count = 0, e.Count-1
				}
			}
		}
	}
}

func (b *Baseline) isGone(e entry) bool {
	_, err := os.Lstat(filepath.Join(b.dir, e.File))
	return e.File != stdin && errors.Is(err, fs.ErrNotExist)
}

func (b *Baseline) covers(checked []string, file string) bool {
	return slices.ContainsFunc(checked, func(path string) bool {
		if file == stdin || path == "-" {
			return file == stdin && path == "-"
		}
		relative, err := filepath.Rel(realPath(path), filepath.Join(b.dir, file))
		return err == nil && filepath.IsLocal(relative)
	})
}

func (b *Baseline) noteMended(result *diag.Result, left []entry, checked []string) {
	mended := 0
	for _, e := range left {
		if e.Count > 0 && b.covers(checked, e.File) {
			mended += e.Count
		}
	}
	if mended > 0 {
		result.Summary.Notes = append(result.Summary.Notes,
			fmt.Sprintf("%s records findings that are gone (%d); write it again with --write-baseline, or they could return unseen", b.name, mended))
	}
}
