package discover

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/support/memo"
)

// capabilities tells charts of their clusters. A reference that cannot be read ends the run later.
type capabilities struct {
	// index is nil unless a search found the sync.
	index     *scan.Index
	libraries memo.Map[string, []*catalog.CRD]
	snapshots memo.Map[string, *snapshot.Snapshot]
	written   memo.Map[string, []*catalog.CRD]
}

func (c *capabilities) describe(ctx context.Context, files workspace.FS, s settings.Settings) render.Cluster {
	live := c.snapshots.Get(s.Live, func() *snapshot.Snapshot {
		if s.Live == "" {
			return nil
		}
		documents, _ := source.ReadReference(ctx, files, s.Live)
		live, _ := snapshot.New(manifest.Objects(documents))
		return live
	})
	cluster := render.Cluster{Version: s.KubernetesVersion, APIs: s.APIs}
	if cluster.Version == nil && live != nil && live.Version != nil && live.Version.Check() == nil {
		cluster.Version = live.Version
	}
	cluster.CustomKinds = func(group string) (kinds []schema.GroupVersionKind) {
		crds := slices.Concat(c.inRepository(group), c.inLibrary(ctx, files, s.CRDs))
		for _, object := range live.OfKind(known.CRD) {
			if strings.HasSuffix(object.Name, "."+group) {
				crds = append(crds, catalog.NewCRD(object))
			}
		}
		for _, crd := range crds {
			for i := 0; crd != nil && crd.Kind.Group == group && i < len(crd.Served); i++ {
				kinds = append(kinds, crd.Kind.WithVersion(crd.Served[i]))
			}
		}
		return kinds
	}
	return cluster
}

func (c *capabilities) inLibrary(ctx context.Context, files workspace.FS, paths []string) []*catalog.CRD {
	return c.libraries.Get(strings.Join(paths, "\x00"), func() []*catalog.CRD {
		library, err := catalog.LoadLibrary(ctx, files, paths)
		if err != nil {
			return nil
		}
		crds, _ := library.Definitions(nil)
		return crds
	})
}

func (c *capabilities) inRepository(group string) []*catalog.CRD {
	return c.written.Get(group, func() (crds []*catalog.CRD) {
		if c.index == nil {
			return nil
		}
		for _, document := range c.index.Documents(known.CRD) {
			if bytes.Contains(document.Data, []byte("."+group)) {
				for _, object := range c.index.Parse(document).Objects {
					if object.Is(known.CRD) {
						crds = append(crds, catalog.NewCRD(object))
					}
				}
			}
		}
		return crds
	})
}
