package cluster

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/support/memo"
)

// references loads the files that settings name, once for all the packages of a run.
type references struct {
	files     workspace.FS
	libraries memo.Results[string, *catalog.Library]
	snapshots memo.Results[string, *snapshot.Snapshot]
	pins      catalog.Pins
}

// readPins reads .knvet-crds, unless the run has no root, as the function's has not.
func (r *references) readPins(root string) (err error) {
	if root != "" {
		r.pins, err = catalog.ReadPins(r.files, filepath.Join(root, catalog.PinsName))
	}
	return err
}

func (r *references) library(ctx context.Context, paths []string) (*catalog.Library, error) {
	return r.libraries.Get(strings.Join(paths, "\x00"), func() (*catalog.Library, error) { return catalog.LoadLibrary(ctx, r.files, paths) })
}

func (r *references) snapshot(ctx context.Context, path string) (*snapshot.Snapshot, error) {
	if path == "" {
		return nil, nil
	}
	return r.snapshots.Get(path, func() (*snapshot.Snapshot, error) {
		documents, err := source.ReadReference(ctx, r.files, path)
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
