package source

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	gitignore "github.com/monochromegane/go-gitignore"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// directory lists the files below one directory, without reading them.
type directory struct {
	path, absolute string
	exclude        []settings.Glob
}

func newDirectory(dir string, exclude []settings.Glob) (directory, error) {
	absolute, err := filepath.Abs(dir)
	return directory{path: dir, absolute: absolute, exclude: exclude}, err
}

func (d directory) file(name string) *manifest.File {
	return &manifest.File{
		Name:     name,
		Path:     filepath.ToSlash(filepath.Join(d.path, name)),
		Absolute: filepath.Join(d.absolute, name),
	}
}

// has reports whether there is an entry of that name, other than a directory.
func (d directory) has(name string) bool {
	info, err := os.Lstat(filepath.Join(d.absolute, name))
	return err == nil && !info.IsDir()
}

func (d directory) excludes(name string) bool {
	return len(d.exclude) > 0 && settings.MatchAny(d.exclude, name, filepath.Join(d.absolute, name))
}

// ignoreState is what kpt's .krmignore says in one directory.
type ignoreState struct {
	matcher gitignore.IgnoreMatcher
	// hidden is set inside an ignored directory.
	hidden bool
}

// manifests lists the manifests and kustomizations in dir, and below it if deep.
// Links to directories are not followed, as no applier follows them.
func (d directory) manifests(dir string, deep bool, ignore ignoreState) []*manifest.File {
	self := d.file(dir)
	entries, err := os.ReadDir(self.Absolute)
	if err != nil {
		self.Err, self.Handed, self.KrmIgnored = manifest.WithoutPath(err), true, ignore.hidden
		return []*manifest.File{self}
	}
	if dir == "." || d.has(path.Join(dir, KptfileName)) {
		// Each package has its own ignore file, and no other applies within it.
		patterns := d.file(path.Join(dir, ".krmignore"))
		patterns.Load()
		ignore.matcher = gitignore.NewGitIgnoreFromReader(self.Absolute, bytes.NewReader(patterns.Data))
	}
	var files []*manifest.File
	for _, entry := range entries {
		if entry.IsDir() && (!deep || entry.Name() == ".git") || !entry.IsDir() && !isWanted(entry) {
			continue
		}
		file := d.file(path.Join(dir, entry.Name()))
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
	return isManifestName(entry.Name()) || known.IsKustomization(entry.Name())
}
