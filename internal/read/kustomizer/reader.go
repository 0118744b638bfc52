package kustomizer

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/store"
)

// reader answers the questions of one build from the workspace, and keeps what it read.
type reader struct {
	from  workspace.FS
	store *store.Store
	// dir is as the user gave it, and root is absolute with links resolved.
	dir, root string
	// bound is the directory that nothing is read outside of, if any.
	bound string
	// pulled holds the remote bases and files that the build names. They are read from the disk.
	pulled workspace.Scope
	// shared holds what any build has been told of the same files.
	shared *memo.Map[boundPath, kustomize.File]

	mutex    sync.Mutex
	opened   map[string]kustomize.File
	realDirs map[string]string
	files    map[string]*manifest.File
	// inputs are the paths of the files that it read, in order, and size is their sum.
	inputs []string
	size   int
}

type boundPath struct{ bound, path string }

func newReader(env render.Env, results *store.Store, dir, bound string) *reader {
	from := env.Files
	r := &reader{
		from: from, store: results, shared: memo.In[boundPath, kustomize.File](env.Memo),
		dir: dir, root: workspace.RealPath(from, dir), pulled: workspace.Scope{},
		opened: map[string]kustomize.File{}, realDirs: map[string]string{}, files: map[string]*manifest.File{},
	}
	for dir := r.root; r.realDirs[dir] == ""; dir = filepath.Dir(dir) {
		r.realDirs[dir] = dir
	}
	if bound != "" {
		r.bound = workspace.RealPath(from, bound)
	}
	return r
}

// Open implements kustomize.Files.
func (r *reader) Open(paths []string, withData bool) []kustomize.File {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	files := make([]kustomize.File, len(paths))
	for i, path := range paths {
		if _, known := r.opened[path]; !known {
			r.opened[path] = r.open(path)
		}
		if files[i] = r.opened[path]; !withData {
			files[i].Data = nil
		}
	}
	return files
}

// keepInputs takes the files among the paths that a build depends on.
// It may have asked for more, to see whether a base that it built earlier is still the same.
func (r *reader) keepInputs(paths []string) {
	files := r.Open(paths, false)
	r.inputs = nil
	for i, file := range files {
		if file.Cause == 0 && !file.IsDir {
			r.inputs = append(r.inputs, paths[i])
		}
	}
}

var tooLarge = kustomize.File{
	FileInfo: kustomize.FileInfo{Cause: kustomize.PastLimit, Error: workspace.ErrTooLarge.Error()},
}

// open counts a file towards the build's inputs and its limit.
func (r *reader) open(path string) kustomize.File {
	if r.size > workspace.MaxBytes {
		return tooLarge
	}
	file := r.readShared(path)
	if r.size += len(file.Data); r.size > workspace.MaxBytes {
		return tooLarge
	}
	if file.Cause == 0 && !file.IsDir {
		r.inputs = append(r.inputs, path)
	}
	return file
}

// readShared takes no failure from another build, since the file system notes what each one misses.
func (r *reader) readShared(path string) kustomize.File {
	if len(r.pulled) == 0 {
		file := r.shared.Get(boundPath{r.bound, path}, func() kustomize.File { return r.read(path) })
		if file.Cause == 0 {
			return file
		}
	}
	return r.read(path)
}

func (r *reader) read(path string) (file kustomize.File) {
	resolved, info, err := r.resolve(path)
	if r.bound != "" && !workspace.Within(resolved, r.bound) && !r.pulled.Has(resolved) {
		return kustomize.File{FileInfo: kustomize.FileInfo{Cause: kustomize.OutsideRepository}}
	}
	if err == nil && !info.IsDir() {
		file.Data, err = r.filesFor(resolved).ReadFile(path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		file.Cause = kustomize.Missing
	case errors.Is(err, workspace.ErrTooLarge):
		return tooLarge
	case err != nil:
		file.Cause, file.Error = kustomize.Unreadable, workspace.WithoutPath(err).Error()
	case info.IsDir():
		file.Real, file.IsDir = resolved, true
	default:
		file.Real, file.Digest = resolved, r.store.Sum(file.Data)
	}
	return file
}

func (r *reader) filesFor(resolved string) workspace.FS {
	if r.pulled.Has(resolved) {
		return workspace.Disk{}
	}
	return r.from
}

// resolve follows links as far as they lead. It remembers directories, since each level takes a system call.
func (r *reader) resolve(path string) (resolved string, info fs.FileInfo, err error) {
	dir := filepath.Dir(path)
	if dir == path {
		info, err = r.from.Stat(path)
		return path, info, err
	}
	if r.realDirs[dir] == "" {
		r.realDirs[dir], _, _ = r.resolve(dir)
	}
	resolved = filepath.Join(r.realDirs[dir], filepath.Base(path))
	if info, err = r.filesFor(resolved).Lstat(resolved); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		resolved = workspace.RealPath(r.filesFor(resolved), resolved)
		info, err = r.filesFor(resolved).Stat(resolved)
	}
	if err == nil && info.IsDir() {
		r.realDirs[path] = resolved
	}
	return resolved, info, err
}

// file returns the file of a Place, with its content if it has been read.
func (r *reader) file(name string) *manifest.File {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.files[name] == nil {
		r.files[name] = r.name(name)
		if data := r.opened[name].Data; data != nil {
			r.files[name].SetData(data)
		}
	}
	return r.files[name]
}

// name spells a path as the user would, from the directory that they gave.
func (r *reader) name(absolute string) *manifest.File {
	if shown := remote.Shown(absolute); shown != absolute || !filepath.IsAbs(absolute) {
		return &manifest.File{Name: path.Base(shown), Path: shown, Absolute: absolute, Explicit: true}
	}
	name, err := filepath.Rel(r.root, absolute)
	if err != nil {
		name = absolute
	}
	return &manifest.File{
		Name: filepath.ToSlash(name), Path: filepath.ToSlash(filepath.Join(r.dir, name)), Absolute: absolute, Explicit: true,
	}
}
