// Package fix makes the repairs that findings offer. It splices bytes, so that
// all else in a file stays as it is, and declines what it cannot prove safe.
package fix

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Plan holds repaired files in memory until Write.
type Plan struct {
	// Within holds the paths that were checked. No file elsewhere is repaired, though a link or a sync may lead to it.
	Within workspace.Scope
	// Fixes counts the repairs made.
	Fixes int
	// files are those that changed, by their paths with links resolved.
	files map[string]*file
	// passedOver says, by a file's name, why it is left as it is.
	passedOver map[string]error
}

// Notes describes the files that have repairs, and may not be written.
func (p *Plan) Notes() (notes []string) {
	for _, name := range slices.Sorted(maps.Keys(p.passedOver)) {
		notes = append(notes, fmt.Sprintf("%s is not fixed: %v", name, p.passedOver[name]))
	}
	return notes
}

// Files counts the files that changed.
func (p *Plan) Files() int { return len(p.files) }

// Offer leaves a fix, with its edits, only on the findings that --fix would repair. It only reads.
func Offer(findings []diag.Finding, within workspace.Scope) {
	trial := Plan{Within: within}
	trial.Add(findings)
}

// Add makes the repairs that the findings offer, and takes the offer from those
// that it declines. The findings must be of the files as Overlay shows them.
// It reports whether anything changed.
func (p *Plan) Add(findings []diag.Finding) bool {
	byName := map[string][]*diag.Finding{}
	for i := range findings {
		if f := &findings[i]; f.Fix != nil {
			byName[f.File] = append(byName[f.File], f)
		}
	}
	if p.files == nil {
		p.files, p.passedOver = map[string]*file{}, map[string]error{}
	}
	byFile := map[string][]*diag.Finding{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		path, err := resolve(name)
		if err == nil {
			if err = p.mayWrite(path); err != nil {
				p.passedOver[name] = err
			}
		}
		if err != nil {
			decline(byName[name])
			continue
		}
		byFile[path] = append(byFile[path], byName[name]...)
	}
	type outcome struct {
		file  *file
		fixes int
	}
	before := p.Fixes
	for _, o := range parallel.Map(slices.Collect(maps.Keys(byFile)), func(path string) outcome {
		f := p.files[path]
		if f == nil {
			f = open(path, byFile[path][0].File)
		}
		if f == nil {
			decline(byFile[path])
			return outcome{}
		}
		return outcome{f, f.repair(byFile[path])}
	}) {
		if o.fixes > 0 {
			p.files[o.file.path], p.Fixes = o.file, p.Fixes+o.fixes
		}
	}
	return p.Fixes > before
}

func (p *Plan) mayWrite(path string) error {
	if !p.Within.Has(path) {
		return errors.New("it lies outside the checked paths, or links to a file that does")
	}
	info, err := os.Stat(path)
	if err != nil {
		return workspace.WithoutPath(err)
	}
	// The superuser could write it all the same.
	if info.Mode().Perm()&0o222 == 0 {
		return errors.New("it is read-only")
	}
	return checkReplaceable(path, info)
}

func decline(findings []*diag.Finding) {
	for _, f := range findings {
		f.Fix = nil
	}
}

func resolve(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Overlay shows the files with the repairs made so far.
func (p *Plan) Overlay(files workspace.FS) workspace.FS {
	if len(p.files) == 0 {
		return files
	}
	repaired := map[string][]byte{}
	for path, f := range p.files {
		repaired[path] = f.encode(f.text)
	}
	return workspace.Overlay{FS: files, Files: repaired}
}

func (p *Plan) sorted() []*file {
	return slices.SortedFunc(maps.Values(p.files), func(a, b *file) int { return strings.Compare(a.name, b.name) })
}

// Write stores each repaired file. A file that fails stays as it was.
func (p *Plan) Write() error {
	var failures []error
	for _, f := range p.sorted() {
		if err := f.write(); err != nil {
			failures = append(failures, fmt.Errorf("%s is not fixed: %w", f.name, workspace.WithoutPath(err)))
		}
	}
	if len(failures) > 1 {
		return fmt.Errorf("%w; %d of %d files failed", failures[0], len(failures), len(p.files))
	}
	return errors.Join(failures...)
}
