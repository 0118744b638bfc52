package source

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	gitignore "github.com/monochromegane/go-gitignore"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Directory lists the files below one directory, without reading them.
type Directory struct {
	Files workspace.FS
	// Path is as the user is shown it.
	Path, Absolute string
	Exclude        []Glob
}

// NewDirectory returns the directory at a path.
func NewDirectory(files workspace.FS, dir string, exclude []Glob) Directory {
	return Directory{Files: files, Path: dir, Absolute: workspace.Abs(dir), Exclude: exclude}
}

// File names a file by its slash-separated path within the directory.
func (d Directory) File(name string) *manifest.File {
	return &manifest.File{
		Name:     name,
		Path:     remote.Shown(filepath.ToSlash(filepath.Join(d.Path, name))),
		Absolute: filepath.Join(d.Absolute, name),
	}
}

// Read returns the file with its content, or nil if there is none of that name.
func (d Directory) Read(name string) *manifest.File {
	if !d.Has(name) {
		return nil
	}
	file := d.File(name)
	file.Load(d.Files)
	return file
}

// Has reports whether there is an entry of that name, other than a directory.
func (d Directory) Has(name string) bool {
	return workspace.HasFile(d.Files, filepath.Join(d.Absolute, name))
}

// HasKustomization reports whether kustomize could build the directory.
func (d Directory) HasKustomization() bool { return d.CountKustomizations() > 0 }

// CountKustomizations counts the files that kustomize would take for the directory's. It builds only with one.
func (d Directory) CountKustomizations() (count int) {
	for _, name := range known.KustomizationNames {
		if d.Has(name) {
			count++
		}
	}
	return count
}

// Listing is what a directory holds, in it and below it.
type Listing struct {
	// Manifests includes kustomizations.
	Manifests []*manifest.File
	// PassedOver holds what looks as if it held manifests, and is read by no applier.
	PassedOver []PassedOver
}

// PassedOver is a link to a directory, or else a file whose extension is not in lower case.
type PassedOver struct {
	*manifest.File
	IsLink bool
}

// List walks the directory. Links to directories are not followed, as no applier follows them.
func (d Directory) List() Listing { return d.list(".", true, ignoreState{}) }

// Manifests lists the manifests and kustomizations in the directory and below it.
func (d Directory) Manifests() []*manifest.File { return d.List().Manifests }

// TopManifests is Manifests without the subdirectories.
func (d Directory) TopManifests() []*manifest.File {
	return d.list(".", false, ignoreState{}).Manifests
}

func (d Directory) excludes(name string) bool {
	return len(d.Exclude) > 0 && MatchAny(d.Exclude, name, filepath.Join(d.Absolute, name))
}

// ignoreState is what kpt's .krmignore files say in one directory.
type ignoreState struct {
	// top is the outermost package's file, and nearest that of the innermost.
	top, nearest gitignore.IgnoreMatcher
	// dir is the directory itself, whose files are ignored with it.
	dir *manifest.File
}

func (d Directory) list(dir string, deep bool, ignore ignoreState) (listing Listing) {
	self := d.File(dir)
	ignore.dir = cmp.Or(ignore.dir, self)
	entries, err := d.Files.ReadDir(self.Absolute)
	if err != nil {
		self.Err, self.Explicit, self.KrmIgnored = workspace.WithoutPath(err), true, ignore.dir.KrmIgnored
		return Listing{Manifests: []*manifest.File{self}}
	}
	if dir == "." || d.Has(path.Join(dir, known.KptfileName)) {
		if ignore.nearest = d.krmIgnoreIn(dir); dir == "." {
			ignore.top = ignore.nearest
		}
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry fs.DirEntry) bool { return !mayBeListed(entry, deep) })
	listEntry := func(entry fs.DirEntry) Listing { return d.listEntry(dir, entry, ignore) }
	for _, part := range parallel.Map(entries, listEntry) {
		listing.Manifests = append(listing.Manifests, part.Manifests...)
		listing.PassedOver = append(listing.PassedOver, part.PassedOver...)
	}
	return listing
}

func (d Directory) krmIgnoreIn(dir string) gitignore.IgnoreMatcher {
	patterns := d.Read(path.Join(dir, ".krmignore"))
	if patterns == nil {
		return gitignore.DummyIgnoreMatcher(false)
	}
	return gitignore.NewGitIgnoreFromReader(filepath.Join(d.Absolute, dir), bytes.NewReader(patterns.Data))
}

func mayBeListed(entry fs.DirEntry, deep bool) bool {
	name := entry.Name()
	if entry.IsDir() {
		return deep && name != ".git"
	}
	return entry.Type()&fs.ModeSymlink != 0 || isWanted(name) || IsManifestName(strings.ToLower(name))
}

func (d Directory) listEntry(dir string, entry fs.DirEntry, ignore ignoreState) (listing Listing) {
	name := entry.Name()
	file := d.File(path.Join(dir, name))
	file.KrmIgnored = ignore.dir.KrmIgnored || ignore.top.Match(file.Absolute, entry.IsDir())
	file.RenderIgnored = ignore.dir.RenderIgnored || ignore.nearest.Match(file.Absolute, entry.IsDir())
	switch {
	case d.excludes(file.Name):
	case entry.IsDir():
		return d.list(file.Name, true, ignoreState{ignore.top, ignore.nearest, file})
	case isWanted(name):
		listing.Manifests = []*manifest.File{file}
	case IsManifestName(strings.ToLower(name)):
		listing.PassedOver = []PassedOver{{File: file}}
	case d.mayHoldManifests(file):
		listing.PassedOver = []PassedOver{{File: file, IsLink: true}}
	}
	return listing
}

// mayHoldManifests looks only at the top of a linked directory, since a link may lead anywhere.
func (d Directory) mayHoldManifests(link *manifest.File) bool {
	if workspace.IsOutside(d.Files, link.Absolute) {
		return true
	}
	// What lies within the package is read in its own place.
	if !workspace.IsDir(d.Files, link.Absolute) || workspace.Contains(d.Files, d.Absolute, link.Absolute) {
		return false
	}
	entries, _ := d.Files.ReadDir(link.Absolute)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.IsDir() || isWanted(entry.Name()) })
}

func isWanted(name string) bool { return IsManifestName(name) || known.IsKustomization(name) }

// IsManifestName reports whether some applier reads files of this name.
func IsManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) || path.Base(name) == known.KptfileName
}
