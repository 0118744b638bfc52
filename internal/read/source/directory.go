package source

import (
	"bytes"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	gitignore "github.com/monochromegane/go-gitignore"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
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
func NewDirectory(files workspace.FS, dir string, exclude []Glob) (Directory, error) {
	absolute, err := filepath.Abs(dir)
	return Directory{Files: files, Path: dir, Absolute: absolute, Exclude: exclude}, err
}

// File names a file by its slash-separated path within the directory.
func (d Directory) File(name string) *manifest.File {
	return &manifest.File{
		Name:     name,
		Path:     filepath.ToSlash(filepath.Join(d.Path, name)),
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
func (d Directory) HasKustomization() bool {
	return slices.ContainsFunc(known.KustomizationNames, d.Has)
}

// Manifests lists the manifests and kustomizations in the directory and below it.
func (d Directory) Manifests() []*manifest.File { return d.manifests(".", true, ignoreState{}) }

// TopManifests is Manifests without the subdirectories.
func (d Directory) TopManifests() []*manifest.File { return d.manifests(".", false, ignoreState{}) }

func (d Directory) excludes(name string) bool {
	return len(d.Exclude) > 0 && MatchAny(d.Exclude, name, filepath.Join(d.Absolute, name))
}

// ignoreState is what kpt's .krmignore says in one directory.
type ignoreState struct {
	matcher gitignore.IgnoreMatcher
	// hidden is set inside an ignored directory.
	hidden bool
}

// manifests lists the manifests and kustomizations in dir, and below it if deep.
// Links to directories are not followed, as no applier follows them.
func (d Directory) manifests(dir string, deep bool, ignore ignoreState) []*manifest.File {
	self := d.File(dir)
	entries, err := d.Files.ReadDir(self.Absolute)
	if err != nil {
		self.Err, self.Explicit, self.KrmIgnored = workspace.WithoutPath(err), true, ignore.hidden
		return []*manifest.File{self}
	}
	if dir == "." || d.Has(path.Join(dir, known.KptfileName)) {
		// Each package has its own ignore file, and no other applies within it.
		patterns := d.File(path.Join(dir, ".krmignore"))
		patterns.Load(d.Files)
		ignore.matcher = gitignore.NewGitIgnoreFromReader(self.Absolute, bytes.NewReader(patterns.Data))
	}
	var files []*manifest.File
	for _, entry := range entries {
		if entry.IsDir() && (!deep || entry.Name() == ".git") || !entry.IsDir() && !isWanted(entry) {
			continue
		}
		file := d.File(path.Join(dir, entry.Name()))
		file.KrmIgnored = ignore.hidden || ignore.matcher.Match(file.Absolute, entry.IsDir())
		switch {
		case d.excludes(file.Name):
		case entry.IsDir():
			files = append(files, d.manifests(file.Name, deep, ignoreState{ignore.matcher, file.KrmIgnored})...)
		default:
			files = append(files, file)
		}
	}
	return files
}

func isWanted(entry fs.DirEntry) bool {
	return IsManifestName(entry.Name()) || known.IsKustomization(entry.Name())
}

// IsManifestName reports whether some applier reads files of this name.
func IsManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) || path.Base(name) == known.KptfileName
}
