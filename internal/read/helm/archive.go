package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"weak"

	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// unpacked holds the charts of archives by their digest, for as long as some release's documents refer to them.
var unpacked sync.Map

// archiveCost is the least that each entry counts for, so that empty archives within archives end too.
const archiveCost = 4096

// loadArchive returns a packaged chart, which its releases share and so must not change.
func (j *job) loadArchive(archive []byte, named place) (*chart, error) {
	digest := sha256.Sum256(archive)
	kept, _ := unpacked.Load(digest)
	pointer, _ := kept.(weak.Pointer[chart])
	if c := pointer.Value(); c != nil {
		return c, j.count(c, named)
	}
	files, err := j.unpack(archive)
	if _, pastLimit := errors.AsType[tree.LimitError](err); pastLimit {
		return nil, fmt.Errorf("%s: %w", named.site().Doc.File.Path, err)
	} else if err != nil {
		return nil, failAt(named.site(), "the chart's archive cannot be read", "package the chart again")
	}
	c, err := j.assemble("", files, named)
	if err == nil {
		pointer = weak.Make(c)
		unpacked.Store(digest, pointer)
		runtime.AddCleanup(c, func(gone weak.Pointer[chart]) { unpacked.CompareAndDelete(digest, gone) }, pointer)
	}
	return c, err
}

// count holds a chart that is already unpacked to the same limit as one that is not.
func (j *job) count(c *chart, named place) error {
	for _, part := range c.all() {
		for _, data := range part.files {
			j.loaded += archiveCost + len(data)
		}
		j.loaded += archiveCost
	}
	if j.loaded > workspace.MaxBytes {
		return fmt.Errorf("%s: %w", named.site().Doc.File.Path, workspace.ErrTooLarge)
	}
	return nil
}

func (j *job) unpack(archive []byte) (map[string][]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for entries, count := tar.NewReader(unzipped), 0; ; count++ {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		if count > maxFiles || strings.Count(header.Name, "/") > maxDepth {
			return nil, errTooManyFiles
		}
		if j.loaded += archiveCost; header.Size > int64(workspace.MaxBytes-j.loaded) {
			return nil, workspace.ErrTooLarge
		}
		j.loaded += int(header.Size)
		if header.Typeflag != tar.TypeReg {
			continue
		}
		_, name, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/")
		if !filepath.IsLocal(name) {
			return nil, tar.ErrInsecurePath
		}
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(entries, data); err != nil {
			return nil, err
		}
		files[path.Clean(name)] = data
	}
}
