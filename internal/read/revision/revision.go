// Package revision shows a checkout as it was at an earlier commit, with the
// user's git. It changes neither the checkout nor the index.
package revision

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Revision is a workspace.FS with the paths of the checkout. It takes from Git only the files
// that have changed since, so ignored files and those outside the checkout are as they are now.
type Revision struct {
	// Commit is the full hash, and Top the checkout's directory with links resolved.
	Commit, Top string
	// Submodules names those that have moved to another commit. They are shown as they are now.
	Submodules []string

	now     workspace.FS
	working string
	blobs   *blobs
	// changed holds, by absolute path, what was there at the commit. It is nil for what is new.
	changed map[string]*entry
	// inside holds the changed paths of each directory, and relisted those whose entries are not the same.
	inside   map[string][]string
	relisted map[string]bool
	// places maps a directory's absolute path to its place.
	places sync.Map
}

// entry is a file, link or directory of the commit.
type entry struct {
	mode fs.FileMode
	// content is nil for a directory.
	content func() ([]byte, error)
}

// Open returns the merge base of ref and HEAD in the checkout that holds a path. now shows
// the files as they are. The borrowed paths stay as they are now, if the commit lacks them.
func Open(ctx context.Context, now workspace.FS, path, ref string, borrowed []string) (*Revision, error) {
	top, inGit := checkout.Top(workspace.RealPath(now, path))
	if !inGit {
		return nil, fmt.Errorf("%s is not in a Git checkout; run knvet in a clone, or compare with a cluster by --live", path)
	}
	g := git{top}
	commit, err := g.mergeBase(ctx, ref)
	if err != nil {
		return nil, err
	}
	r := &Revision{
		Commit: commit, Top: top, now: now, working: workspace.RealPath(now, "."), changed: map[string]*entry{},
		blobs: &blobs{start: func() *exec.Cmd { return g.command(ctx, "cat-file", "--batch") }},
	}
	if err := r.findChanges(ctx, g); err != nil {
		return nil, err
	}
	r.indexDirectories()
	for _, name := range borrowed {
		if _, err := r.Stat(name); err != nil {
			absolute := workspace.RealPath(now, name)
			maps.DeleteFunc(r.changed, func(path string, was *entry) bool {
				return was == nil && (workspace.Within(path, absolute) || workspace.Within(absolute, path))
			})
			r.indexDirectories()
		}
	}
	return r, nil
}

// Close ends git. It returns an error if git failed to give a file, so that what was read cannot be trusted.
func (r *Revision) Close() error { return r.blobs.close() }

// difference is one line of git diff-index.
type difference struct{ oldMode, oldID, path string }

const (
	modeAbsent    = "000000"
	modeLink      = "120000"
	modeSubmodule = "160000"
)

func (r *Revision) findChanges(ctx context.Context, g git) error {
	untracked, err := g.output(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	for name := range strings.FieldsFuncSeq(untracked, isNUL) {
		r.changed[filepath.Join(r.Top, name)] = nil
	}
	raw, err := g.output(ctx, "diff-index", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty", r.Commit, "--")
	if err != nil {
		return err
	}
	var differences []difference
	for pair := range slices.Chunk(strings.FieldsFunc(raw, isNUL), 2) {
		if fields := strings.Fields(strings.TrimPrefix(pair[0], ":")); len(pair) == 2 && len(fields) > 2 {
			differences = append(differences, difference{fields[0], fields[2], filepath.Join(r.Top, pair[1])})
		}
	}
	for i, same := range parallel.Map(differences, r.isSame) {
		d := differences[i]
		content := sync.OnceValues(func() ([]byte, error) { return r.blobs.read(d.oldID) })
		switch {
		case same:
			delete(r.changed, d.path)
		case d.oldMode == modeAbsent:
			r.changed[d.path] = nil
		case d.oldMode == modeSubmodule:
			r.Submodules = append(r.Submodules, filepath.ToSlash(d.path[len(r.Top)+1:]))
		case d.oldMode == modeLink:
			r.changed[d.path] = &entry{fs.ModeSymlink, content}
		default:
			r.changed[d.path] = &entry{0, content}
		}
	}
	return nil
}

func isNUL(r rune) bool { return r == 0 }

// isSame reports whether a file has the commit's content. git lists
// all whose time has changed, unless it may refresh the index first.
func (r *Revision) isSame(d difference) bool {
	if mode, exists := r.typeNow(d.path); !exists || !mode.IsRegular() || d.oldMode == modeLink || d.oldMode == modeAbsent {
		return false
	}
	data, err := r.now.ReadFile(d.path)
	isBlob := func(data []byte) bool {
		digest := sha1.New()
		if len(d.oldID) == 2*sha256.Size {
			digest = sha256.New()
		}
		_, _ = fmt.Fprintf(digest, "blob %d\x00", len(data))
		_, _ = digest.Write(data)
		return hex.EncodeToString(digest.Sum(nil)) == d.oldID
	}
	// A checkout may have other line ends than the repository.
	return err == nil && (isBlob(data) || isBlob(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))))
}

// typeNow returns the type of what is now at a path, unless a link has taken the place of a directory above it.
func (r *Revision) typeNow(path string) (_ fs.FileMode, exists bool) {
	info, err := r.now.Lstat(path)
	if dir := filepath.Dir(path); err != nil || workspace.RealPath(r.now, dir) != dir {
		return 0, false
	}
	return info.Mode().Type(), true
}

// indexDirectories works out which directories the changed files make appear and vanish.
func (r *Revision) indexDirectories() {
	r.inside, r.relisted = map[string][]string{}, map[string]bool{}
	r.places.Clear()
	above := map[string]bool{}
	for path := range r.changed {
		for dir := filepath.Dir(path); len(dir) > len(r.Top) && !above[dir]; dir = filepath.Dir(dir) {
			above[dir] = true
		}
	}
	for path := range r.changed {
		r.enter(path)
	}
	// A directory comes after all that is in it.
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(above))) {
		if was := r.changed[dir]; was != nil {
			continue
		}
		mode, _ := r.typeNow(dir)
		if existed := len(r.list(dir)) > 0; existed != mode.IsDir() {
			if r.changed[dir] = nil; existed {
				r.changed[dir] = &entry{mode: fs.ModeDir}
			}
			r.enter(dir)
		}
	}
}

func (r *Revision) enter(path string) {
	dir, was := filepath.Dir(path), r.changed[path]
	r.inside[dir] = append(r.inside[dir], path)
	if mode, exists := r.typeNow(path); was == nil || !exists || mode != was.mode {
		r.relisted[dir] = true
	}
}

// Changed returns the absolute paths of the files and directories that are not as they were.
func (r *Revision) Changed() []string { return slices.Sorted(maps.Keys(r.changed)) }

// Differs reports whether a path leads to something else now, or to other content.
func (r *Revision) Differs(path string) bool { return r.find(path, true).changed }

// ListsOthers reports whether a directory has other entries now.
func (r *Revision) ListsOthers(dir string) bool {
	at := r.find(dir, true)
	return at.changed || r.relisted[at.path]
}
