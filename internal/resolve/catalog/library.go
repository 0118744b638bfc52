package catalog

import (
	"fmt"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
)

// Library is the CRDs that the crds setting names.
type Library struct {
	CRDs []*CRD
	// Shadowed lists those that differ from an earlier one of the same kind.
	Shadowed []Shadow
}

// Shadow is a CRD that loses to another.
type Shadow struct{ Loser, Winner *CRD }

// LoadLibrary reads the CRDs in files and directories. It keeps only a summary
// of each, so that hundreds cost little until an object needs one.
func LoadLibrary(paths []string) (*Library, error) {
	var summaries sync.Map
	library, first := &Library{}, map[schema.GroupKind]*CRD{}
	for _, path := range paths {
		documents, err := source.ReadReference(path, func(object *manifest.Object, root *tree.Node) {
			if Defines(object) {
				summaries.Store(object, NewCRD(object, root))
			}
		})
		if err != nil {
			return nil, fmt.Errorf("crds: %w", err)
		}
		for _, object := range manifest.Objects(documents) {
			summary, _ := summaries.Load(object)
			switch crd, _ := summary.(*CRD); {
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
