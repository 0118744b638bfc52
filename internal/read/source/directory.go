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
func (d Directory) List() (listing Listing) {
	d.list(&listing, ".", true, ignoreState{})
	return listing
}

// Manifests lists the manifests and kustomizations in the directory and below it.
func (d Directory) Manifests() []*manifest.File { return d.List().Manifests }

// TopManifests is Manifests without the subdirectories.
func (d Directory) TopManifests() []*manifest.File {
	var listing Listing
	d.list(&listing, ".", false, ignoreState{})
	return listing.Manifests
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

func (d Directory) list(listing *Listing, dir string, deep bool, ignore ignoreState) {
	self := d.File(dir)
	parent := cmp.Or(ignore.dir, self)
	entries, err := d.Files.ReadDir(self.Absolute)
	if err != nil {
		self.Err, self.Explicit, self.KrmIgnored = workspace.WithoutPath(err), true, parent.KrmIgnored
		listing.Manifests = append(listing.Manifests, self)
		return
	}
	if dir == "." || d.Has(path.Join(dir, known.KptfileName)) {
		patterns := d.File(path.Join(dir, ".krmignore"))
		patterns.Load(d.Files)
		if ignore.nearest = gitignore.NewGitIgnoreFromReader(self.Absolute, bytes.NewReader(patterns.Data)); dir == "." {
			ignore.top = ignore.nearest
		}
	}
	for _, entry := range entries {
		name, isLink := entry.Name(), entry.Type()&fs.ModeSymlink != 0
		if entry.IsDir() && (!deep || name == ".git") || !entry.IsDir() && !isLink && !isWanted(name) && !IsManifestName(strings.ToLower(name)) {
			continue
		}
		file := d.File(path.Join(dir, name))
		file.KrmIgnored = parent.KrmIgnored || ignore.top.Match(file.Absolute, entry.IsDir())
		file.RenderIgnored = parent.RenderIgnored || ignore.nearest.Match(file.Absolute, entry.IsDir())
		switch {
		case d.excludes(file.Name):
		case entry.IsDir():
			d.list(listing, file.Name, deep, ignoreState{ignore.top, ignore.nearest, file})
		case isWanted(name):
			listing.Manifests = append(listing.Manifests, file)
		case IsManifestName(strings.ToLower(name)):
			listing.PassedOver = append(listing.PassedOver, PassedOver{File: file})
		case d.mayHoldManifests(file):
			listing.PassedOver = append(listing.PassedOver, PassedOver{File: file, IsLink: true})
		}
	}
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
