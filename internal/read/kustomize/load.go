package kustomize

import (
	"errors"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// read is a question to Files, with its answer.
type read struct {
	path string
	info FileInfo
}

// open asks Files, once for each path.
func (b *build) open(path string) File {
	file, known := b.opened[path]
	if !known {
		file = b.files.Open([]string{path}, true)[0]
		b.opened[path] = file
	}
	b.reads = append(b.reads, read{path, file.FileInfo})
	return file
}

// prefetch opens many entries in one round trip.
func (l *layer) prefetch(entries []string) {
	var paths []string
	for _, entry := range entries {
		if _, known := l.b.opened[l.pathOf(entry)]; !known && l.remote == nil && !isDownload(entry) {
			paths = append(paths, l.pathOf(entry))
		}
	}
	if len(paths) > 0 {
		for i, file := range l.b.files.Open(paths, true) {
			l.b.opened[paths[i]] = file
			l.b.reads = append(l.b.reads, read{paths[i], file.FileInfo})
		}
	}
}

func (l *layer) pathOf(entry string) string {
	if filepath.IsAbs(entry) {
		return filepath.Clean(entry)
	}
	return filepath.Join(l.Root(), entry)
}

// nameOf returns the File of a Place for an entry.
func (l *layer) nameOf(entry string) string {
	switch {
	case isDownload(entry):
		return entry
	case l.remote != nil:
		return l.remote.Repo + "/" + filepath.ToSlash(filepath.Join(l.remote.Path, entry))
	default:
		return l.pathOf(entry)
	}
}

// load reads a file that an entry names.
func (l *layer) load(entry string) (file File, err error) {
	if l.remote != nil || isDownload(entry) {
		if err = l.b.use(l.b.Allow.Remote, NeedsRemote, ""); err == nil {
			file.Data, err = l.Loader.Load(entry)
		}
		return file, err
	}
	file = l.b.open(l.pathOf(entry))
	switch {
	case file.Cause != 0:
		return file, &Failure{Cause: file.Cause, Subject: entry, Words: file.Error}
	case file.IsDir:
		return file, &Failure{Cause: Unreadable, Subject: entry, Words: "is a directory"}
	case filesys.ConfirmedDir(filepath.Dir(file.Real)).HasPrefix(filesys.ConfirmedDir(l.Root())):
	case l.b.RootOnly:
		return file, &Failure{Cause: OutsideDirectory, Subject: entry}
	default:
		l.b.warn(OutsideFile, entry)
	}
	return file, nil
}

// Load implements ifc.Loader, for plugins that parse what they load.
func (l *layer) Load(entry string) ([]byte, error) {
	data, err := dataLoader{l}.Load(entry)
	if err != nil {
		return nil, err
	}
	return data, l.b.refuse(checkLimits(data))
}

// dataLoader is for the files of generators, which may hold anything.
type dataLoader struct{ *layer }

// Load implements ifc.Loader.
func (l dataLoader) Load(entry string) ([]byte, error) {
	file, err := l.load(entry)
	if err == nil {
		l.b.loaded = append(l.b.loaded, loadedFile{l.nameOf(entry), file.Data})
	}
	return file.Data, l.b.refuse(err)
}

// refuse remembers an error that a plugin is about to put in its own words.
func (b *build) refuse(err error) error {
	if failure, typed := errors.AsType[*Failure](err); typed {
		b.refusal = failure
	}
	return err
}

// enter returns the layer of a directory or repository, not yet read.
func (l *layer) enter(entry string) (_ *layer, err error) {
	inner := &layer{b: l.b, parent: l, directories: l.directories}
	if l.remote != nil || isRemote(entry) {
		if err := l.b.use(l.b.Allow.Remote, NeedsRemote, ""); err != nil {
			return nil, err
		}
		// kustomize takes for a directory what only looks like an address.
		if origin := l.remote.Append(entry); origin.Repo != "" {
			inner.remote = origin
		}
	}
	if inner.remote == nil {
		if file := l.b.open(l.pathOf(entry)); file.Cause != 0 {
			return nil, &Failure{Cause: file.Cause, Subject: entry, Words: file.Error}
		}
	}
	l.directories.inClone = inner.remote != nil
	inner.Loader, err = l.New(entry)
	return inner, err
}

// directories lets kustomize's loader find directories in Files. Clones are on the disk.
type directories struct {
	filesys.FileSystem
	b       *build
	inClone bool
}

// CleanedAbs implements filesys.FileSystem.
func (d *directories) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if path == filesys.SelfDir {
		return filesys.ConfirmedDir(d.b.Dir), "", nil
	}
	file, opened := d.b.opened[path]
	switch {
	case d.inClone || !opened || file.Cause != 0:
		return d.FileSystem.CleanedAbs(path)
	case file.IsDir:
		return filesys.ConfirmedDir(file.Real), "", nil
	default:
		return filesys.ConfirmedDir(filepath.Dir(file.Real)), filepath.Base(file.Real), nil
	}
}

// repositoryPattern matches all that kustomize would hand to git.
var repositoryPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(git::)?((https?|ssh|file)://|github\.com[/:]|[a-z][a-z0-9-]*@[^?]*[/:])`)
})

func isRemote(entry string) bool {
	return repositoryPattern().MatchString(entry) || new(resource.Origin).Append(entry).Repo != ""
}

func isDownload(entry string) bool {
	if !strings.Contains(entry, ":") {
		return false
	}
	address, err := url.Parse(entry)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https")
}
