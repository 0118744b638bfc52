package catalog

import (
	"context"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Library is the CRDs that the crds setting names.
type Library struct {
	CRDs []*CRD
	// Shadowed lists those that differ from an earlier one of the same kind.
	Shadowed []Shadow
}

// Shadow is a CRD that loses to another.
type Shadow struct{ Loser, Winner *CRD }

// LoadLibrary reads the CRDs in files and directories. Their schemas are left
// alone until an object needs one.
func LoadLibrary(ctx context.Context, files workspace.FS, paths []string) (*Library, error) {
	library, first := &Library{}, map[schema.GroupKind]*CRD{}
	for _, path := range paths {
		documents, err := source.ReadReference(ctx, files, path)
		if err != nil {
			return nil, fmt.Errorf("crds: %w", err)
		}
		for _, crd := range parallel.Map(manifest.Objects(documents), NewCRD) {
			switch {
			case crd == nil:
			case first[crd.Kind] == nil:
				first[crd.Kind] = crd
				library.CRDs = append(library.CRDs, crd)
			case !reflect.DeepEqual(crd.spec(), first[crd.Kind].spec()):
				library.Shadowed = append(library.Shadowed, Shadow{Loser: crd, Winner: first[crd.Kind]})
			}
		}
	}
	return library, nil
}

func (c *CRD) spec() any { return c.Source.Tree().Get("spec").Plain() }
