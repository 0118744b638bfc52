// Package revision shows a checkout as it was at an earlier commit, with the
// user's git. It changes neither the checkout nor the index.
package revision

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/knvet/knvet/internal/read/checkout"
	"github.com/knvet/knvet/internal/read/git"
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
	history history
	blobs   *git.Blobs
	// failure is the first of git. It is no fault of the revision's files.
	failure atomic.Pointer[error]
	// changed holds, by absolute path, what was there at the commit. It is nil for what is new.
	changed map[string]*entry
	// inside holds the changed paths of each directory.
	inside map[string][]string
	// places maps a directory's absolute path to its place.
	places sync.Map
}

// entry is a file, link or directory of the commit.
type entry struct {
	mode fs.FileMode
	// content is nil for a directory.
	content func() ([]byte, error)
}

// Options say which revision to open.
type Options struct {
	// Path lies in the checkout. The revision is the merge base of Ref and HEAD there.
	Path, Ref string
	// Borrowed paths stay as they are now, if the commit lacks them.
	Borrowed []string
	// MayFetch lets git download what a partial clone or Git LFS has left on the server.
	MayFetch bool
}

// Open returns a revision of the files that now shows.
func Open(ctx context.Context, now workspace.FS, options Options) (*Revision, error) {
	top, inGit := checkout.Top(workspace.RealPath(now, options.Path))
	if !inGit {
		const help = "run knvet in a clone, or compare with a cluster by --live"
		return nil, fmt.Errorf("%s is not in a Git checkout; %s", options.Path, help)
	}
	h := history{git.Repository{Dir: top}}
	if options.MayFetch {
		h.Protocols = git.AnyProtocol
	}
	commit, err := h.mergeBase(ctx, options.Ref)
	if err != nil {
		return nil, err
	}
	r := &Revision{
		Commit: commit, Top: top, now: now, working: workspace.RealPath(now, "."), changed: map[string]*entry{},
		history: h, blobs: &git.Blobs{Repository: h.Repository},
	}
	if err := r.findChanges(ctx); err != nil {
		return nil, err
	}
	r.indexDirectories()
	for _, name := range options.Borrowed {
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

// ReadAll reads each file that has changed, so that a partial clone has them from then on. Close reports a failure.
func (r *Revision) ReadAll() {
	for _, was := range r.changed {
		if was != nil && was.content != nil {
			_, _ = was.content()
		}
	}
}

// Close ends git. It returns an error if git failed to give a file, so that what was read cannot be trusted.
func (r *Revision) Close() error {
	r.blobs.Close()
	if failure := r.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

const (
	modeAbsent    = "000000"
	modeLink      = "120000"
	modeSubmodule = "160000"
)

func (r *Revision) findChanges(ctx context.Context) error {
	untracked, err := r.history.Text(ctx, "ls-files -z --others --exclude-standard")
	if err != nil {
		return err
	}
	for _, name := range splitAtNUL(untracked) {
		r.changed[filepath.Join(r.Top, name)] = nil
	}
	differences, err := r.history.differences(ctx, r.Commit)
	if err != nil {
		return err
	}
	var filtered []*difference
	for i, d := range differences {
		if d.filtered && r.isFileOnBothSides(d) {
			filtered = append(filtered, &differences[i])
		}
	}
	if err := r.history.clean(ctx, filtered); err != nil {
		return err
	}
	for i, same := range parallel.Map(differences, r.isSame) {
		d := differences[i]
		path := filepath.Join(r.Top, d.name)
		content := sync.OnceValues(func() ([]byte, error) { return r.content(ctx, d) })
		switch {
		case same:
			delete(r.changed, path)
		case d.oldMode == modeAbsent:
			r.changed[path] = nil
		case d.oldMode == modeSubmodule:
			r.Submodules = append(r.Submodules, d.name)
		case d.oldMode == modeLink:
			r.changed[path] = &entry{fs.ModeSymlink, content}
		default:
			r.changed[path] = &entry{0, content}
		}
	}
	return nil
}

// content returns a file of the commit as a checkout would have it.
func (r *Revision) content(ctx context.Context, d difference) (data []byte, err error) {
	if d.filtered && d.oldMode != modeLink {
		data, err = r.history.Run(ctx, "", "cat-file --filters", r.Commit+":"+d.name)
	} else {
		data, err = r.blobs.Read(ctx, d.oldID)
	}
	if err != nil && !errors.Is(err, workspace.ErrTooLarge) {
		failure := r.history.explain(ctx, fmt.Errorf("git cannot give %s as it was: %w", d.name, err))
		r.failure.CompareAndSwap(nil, &failure)
	}
	return data, err
}

func (r *Revision) isFileOnBothSides(d difference) bool {
	mode, exists := r.typeNow(filepath.Join(r.Top, d.name))
	return exists && mode.IsRegular() && d.oldMode != modeLink && d.oldMode != modeAbsent
}

// isSame reports whether a file has the commit's content.
func (r *Revision) isSame(d difference) bool {
	switch {
	case d.cleanID == d.oldID:
		return true
	case !r.isFileOnBothSides(d):
		return false
	}
	data, err := r.now.ReadFile(filepath.Join(r.Top, d.name))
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
	r.inside = map[string][]string{}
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
	dir := filepath.Dir(path)
	r.inside[dir] = append(r.inside[dir], path)
}

// Changed returns the absolute paths of the files and directories that are not as they were.
func (r *Revision) Changed() []string { return slices.Sorted(maps.Keys(r.changed)) }

// Differs reports whether a path leads to something else now, or to other content.
func (r *Revision) Differs(path string) bool { return r.find(path, true).changed }
