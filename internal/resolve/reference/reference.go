// Package reference loads the CRDs and the snapshots that settings name, once for all the syncs of a run.
package reference

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/support/memo"
)

// Loader remembers what it has loaded, and each failure.
type Loader struct {
	files     workspace.FS
	libraries memo.Results[string, *catalog.Library]
	snapshots memo.Results[string, *snapshot.Snapshot]
}

// NewLoader returns a loader that reads from files.
func NewLoader(files workspace.FS) *Loader { return &Loader{files: files} }

// Library returns the definitions at the paths of the crds setting.
func (l *Loader) Library(ctx context.Context, paths []string) (*catalog.Library, error) {
	return l.libraries.Get(strings.Join(paths, "\x00"), func() (*catalog.Library, error) {
		return catalog.LoadLibrary(ctx, l.files, paths)
	})
}

// Snapshot returns the one at the path of the live setting, or nil if that is empty.
func (l *Loader) Snapshot(ctx context.Context, path string) (*snapshot.Snapshot, error) {
	if path == "" {
		return nil, nil
	}
	return l.snapshots.Get(path, func() (*snapshot.Snapshot, error) {
		documents, err := source.ReadReference(ctx, l.files, path)
		if err != nil {
			return nil, fmt.Errorf("live: %w", err)
		}
		objects := manifest.Objects(documents)
		if len(objects) == 0 && !slices.ContainsFunc(documents, func(d *manifest.Document) bool { return d.IsList }) {
			return nil, fmt.Errorf("live: %s holds no Kubernetes object; the command that wrote it may have failed", path)
		}
		return snapshot.New(objects)
	})
}
