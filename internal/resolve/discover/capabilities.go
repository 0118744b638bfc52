package discover

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/reference"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/support/memo"
)

// capabilities describes clusters to charts.
type capabilities struct {
	// index is nil unless a search found the sync.
	index      *scan.Index
	references *reference.Loader
	// written holds the repository's CRDs by group.
	written memo.Map[string, []*catalog.CRD]
}

// describe passes over a reference that cannot be read. The loader keeps the error, which ends the run later.
func (c *capabilities) describe(ctx context.Context, s settings.Settings) render.Cluster {
	live, _ := c.references.Snapshot(ctx, s.Live)
	cluster := render.Cluster{Version: s.KubernetesVersion, APIs: s.APIs}
	if cluster.Version == nil && live != nil && live.Version != nil && live.Version.Check() == nil {
		cluster.Version = live.Version
	}
	cluster.CustomKinds = func(group string) []schema.GroupVersionKind {
		crds := slices.Concat(c.inRepository(group), c.inLibrary(ctx, s.CRDs))
		for _, object := range live.OfKind(known.CRD) {
			if strings.HasSuffix(object.Name, "."+group) {
				crds = append(crds, catalog.NewCRD(object))
			}
		}
		return servedKinds(crds, group)
	}
	return cluster
}

func servedKinds(crds []*catalog.CRD, group string) (kinds []schema.GroupVersionKind) {
	for _, crd := range crds {
		if crd == nil || crd.Kind.Group != group {
			continue
		}
		for _, version := range crd.Served {
			kinds = append(kinds, crd.Kind.WithVersion(version))
		}
	}
	return kinds
}

func (c *capabilities) inLibrary(ctx context.Context, paths []string) []*catalog.CRD {
	library, err := c.references.Library(ctx, paths)
	if err != nil {
		return nil
	}
	crds, _ := library.Definitions(nil)
	return crds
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
