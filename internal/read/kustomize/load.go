package kustomize

import (
	"errors"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/ifc"
	"sigs.k8s.io/kustomize/api/pkg/loader"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/knvet/knvet/internal/read/workspace"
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
		if _, known := l.b.opened[l.pathOf(entry)]; !known && !isRemote(entry) {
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
	if isDownload(entry) {
		return l.b.Pulled[fileRef(entry)].Path
	}
	return l.pathOf(entry)
}

// load reads a file that an entry names.
func (l *layer) load(entry string) (file File, err error) {
	if isDownload(entry) {
		return l.b.download(entry)
	}
	file = l.b.open(l.pathOf(entry))
	switch {
	case file.Cause != 0:
		return file, &Failure{Cause: file.Cause, Subject: entry, Words: file.Error}
	case file.IsDir:
		return file, &Failure{Cause: Unreadable, Subject: entry, Words: "is a directory"}
	case workspace.Within(file.Real, l.Root()):
	case l.b.RootOnly || l.clone != "":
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
	// kustomize's own loader would start git for these, so it must never see one.
	if ref, dir, isRepository := repositoryRef(entry); isRepository {
		return l.enterRepository(ref, dir)
	}
	switch file := l.b.open(l.pathOf(entry)); {
	case file.Cause != 0:
		return nil, &Failure{Cause: file.Cause, Subject: entry, Words: file.Error}
	case l.clone != "" && !workspace.Within(file.Real, l.clone):
		return nil, &Failure{Cause: OutsideRepository, Subject: entry}
	}
	inner := &layer{b: l.b, parent: l, clone: l.clone}
	inner.Loader, err = l.New(entry)
	return inner, err
}

// loaderAt returns kustomize's loader for a directory that is absolute, with links resolved.
func (b *build) loaderAt(dir string) ifc.Loader {
	return loader.NewFileLoaderAtCwd(&directories{FileSystem: filesys.MakeFsOnDisk(), b: b, start: dir})
}

// directories lets kustomize's loader find directories in Files.
type directories struct {
	filesys.FileSystem
	b     *build
	start string
}

// CleanedAbs implements filesys.FileSystem.
func (d *directories) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if path == filesys.SelfDir {
		return filesys.ConfirmedDir(d.start), "", nil
	}
	switch file := d.b.open(path); {
	case file.Cause != 0:
		return "", "", &Failure{Cause: file.Cause, Subject: path, Words: file.Error}
	case file.IsDir:
		return filesys.ConfirmedDir(file.Real), "", nil
	default:
		return filesys.ConfirmedDir(filepath.Dir(file.Real)), filepath.Base(file.Real), nil
	}
}
