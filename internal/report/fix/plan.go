// Package fix makes the repairs that findings offer. It splices bytes, so that
// all else in a file stays as it is, and declines what it cannot prove safe.
package fix

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Plan holds repaired files in memory until Write. The zero value is ready for use.
type Plan struct {
	// Fixes counts the repairs made.
	Fixes int
	// files are those that changed, by their paths with links resolved.
	files map[string]*file
}

// Files counts the files that changed.
func (p *Plan) Files() int { return len(p.files) }

// Add makes the repairs that the findings offer, and takes the offer from those
// that it declines. The findings must be of the files as Overlay shows them.
// It reports whether anything changed.
func (p *Plan) Add(findings []diag.Diagnostic) bool {
	byName := map[string][]*diag.Diagnostic{}
	for i := range findings {
		if f := &findings[i]; f.Fix != nil {
			byName[f.File] = append(byName[f.File], f)
		}
	}
	byFile := map[string][]*diag.Diagnostic{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if path, err := resolve(name); err == nil {
			byFile[path] = append(byFile[path], byName[name]...)
		} else {
			decline(byName[name])
		}
	}
	if p.files == nil {
		p.files = map[string]*file{}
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

func decline(findings []*diag.Diagnostic) {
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

// Write replaces each repaired file in one step. A file that fails stays as it was.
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

func (f *file) write() error {
	present, err := workspace.Disk{}.ReadFile(f.path)
	if err != nil {
		return err
	}
	if !bytes.Equal(present, f.saved) {
		return errors.New("it changed while knvet ran")
	}
	// The file exists, so it keeps its own mode.
	return maybe.WriteFile(f.path, f.encode(f.text), 0o600)
}
