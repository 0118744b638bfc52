package source

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Load reads files in parallel, unless together they are too large.
func Load(ctx context.Context, from workspace.FS, files []*manifest.File) error {
	var total int64
	for _, file := range files {
		if file.Data != nil {
			total += int64(len(file.Data))
		} else if info, err := from.Stat(file.Absolute); err == nil {
			total += info.Size()
		}
		if total > workspace.MaxBytes {
			return fmt.Errorf("%s: %w", file.Path, workspace.ErrTooLarge)
		}
	}
	return parallel.Each(ctx, len(files), func(i int) error {
		files[i].Load(from)
		return nil
	})
}

// Documents reads the files and cuts them apart.
func Documents(ctx context.Context, from workspace.FS, files []*manifest.File) ([]*manifest.Document, error) {
	if err := Load(ctx, from, files); err != nil {
		return nil, err
	}
	var count atomic.Int64
	byFile := make([][]*manifest.Document, len(files))
	err := parallel.Each(ctx, len(files), func(i int) error {
		if byFile[i] = files[i].Documents(); count.Add(int64(len(byFile[i]))) > manifest.MaxDocuments {
			return fmt.Errorf("%s: %w", files[i].Path, manifest.ErrTooMany)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(byFile...), nil
}

// NamedFile returns a file that the user named. One that is a pipe is read at once.
func NamedFile(name string, info fs.FileInfo) (*manifest.File, error) {
	absolute, err := filepath.Abs(name)
	shown := filepath.ToSlash(filepath.Clean(name))
	file := &manifest.File{Name: shown, Path: shown, Absolute: absolute, Explicit: true}
	if err != nil || info.Mode().IsRegular() || IsManifestName(shown) {
		return file, err
	}
	data, err := workspace.ReadPipe(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, workspace.WithoutPath(err))
	}
	file.SetData(data)
	return file, nil
}

// ObjectsOfKind parses only the documents that have the kind's name in their text.
func ObjectsOfKind(file *manifest.File, kind string) (objects []*manifest.Object) {
	if !bytes.Contains(file.Data, []byte(kind)) {
		return nil
	}
	for _, document := range file.Documents() {
		if bytes.Contains(document.Data, []byte(kind)) {
			objects = append(objects, document.Parse(manifest.ParseOptions{}).Objects...)
		}
	}
	return slices.DeleteFunc(objects, func(o *manifest.Object) bool { return o.Kind != kind })
}
