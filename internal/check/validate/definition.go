package validate

import (
	"sync"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/support/store"
)

// definition is a CRD as the server uses it. It is compiled only if some verdict is not stored.
type definition struct {
	compiled *apiserver.Definition
	// digest stands for the CRD in the recipe of a verdict.
	digest func() store.Digest
}

// Definition returns what validates the objects of a CRD, and nil for nil.
func (s *Server) Definition(crd *catalog.CRD) *apiserver.Definition {
	if crd == nil {
		return nil
	}
	return s.definitionOf(crd).compiled
}

func (s *Server) definitionOf(crd *catalog.CRD) definition {
	return s.byCRD.Get(crd, func() definition {
		if crd.Source == nil {
			return newDefinition(crd)
		}
		return s.byContent.Get(crd.Source.Content(), func() definition { return newDefinition(crd) })
	})
}

func newDefinition(crd *catalog.CRD) definition {
	return definition{compile(crd), sync.OnceValue(func() store.Digest { return store.Sum([]byte(contentOf(crd))) })}
}

func contentOf(crd *catalog.CRD) tree.Packed {
	switch {
	case crd.Manifest == nil:
		return ""
	case crd.Source != nil:
		return crd.Source.Content()
	default:
		return crd.Manifest().Pack()
	}
}

func compile(crd *catalog.CRD) *apiserver.Definition {
	switch {
	case crd.Manifest == nil:
		return apiserver.SchemaOnly()
	case crd.Source != nil && crd.Source.Is(known.ConstraintTemplate):
		return apiserver.DefinitionFromTemplate(crd.Manifest)
	case configconnector.Manages(crd.Kind.Group):
		return apiserver.NewDefinition(func() *tree.Node { return configconnector.WithOptionalParent(crd.Manifest()) })
	default:
		return apiserver.NewDefinition(crd.Manifest)
	}
}
