// Package validate sends a package's objects to the emulated API server, as its applier would.
package validate

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/configconnector"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// Server gives the verdicts of one run. It validates objects that are written
// alike once, and compiles each CRD once. The zero value is ready for use.
type Server struct {
	// OneSync saves keeping the verdicts, as no other sync will ask for them.
	OneSync bool

	// byCRD and byContent hold *apiserver.Definition, and created the verdicts by creation.
	byCRD, byContent, created sync.Map
	// undefined holds the definitions that stand in for a missing one.
	undefined sync.Map
	// placeholders holds a []placeholder for each object with unknown values.
	placeholders sync.Map
}

// creation is all that the verdict on a new object depends on.
type creation struct {
	content    tree.Packed
	gvk        schema.GroupVersionKind
	features   release.Features
	method     applier.Method
	definition *apiserver.Definition
}

// Verdicts holds the server's answers. An applied object that it lacks has no fault.
type Verdicts map[*target.Object]apiserver.Verdict

// Validate returns the answer to each applied object, once however many
// clusters and namespaces get it. One that is live is validated as an update.
func (s *Server) Validate(ctx context.Context, t *target.Sync) (Verdicts, error) {
	served := slices.DeleteFunc(slices.Collect(t.Applied()), func(o *target.Object) bool { return o.Availability == catalog.Unserved })
	answers, updates := make([]apiserver.Verdict, len(served)), updatesOf(t)
	err := parallel.Each(ctx, len(served), func(i int) error {
		if served[i].Availability == catalog.Unknown {
			answers[i] = s.createUndefined(t, served[i])
		} else if copies := updates[served[i]]; copies != nil {
			answers[i] = s.validateCopies(t, served[i], copies)
		} else {
			answers[i] = s.Create(t, served[i])
		}
		s.traceConflicts(t, served[i], answers[i].Faults)
		answers[i].DroppedRequiredFields = s.droppedRequiredFields(t, served[i], answers[i].Faults)
		return nil
	})
	verdicts := Verdicts{}
	for i, verdict := range answers {
		verdict.Faults = withoutCleaned(t, served[i], verdict.Faults)
		if verdict.Faults = withoutPlaceholders(t, served[i], verdict.Faults); len(verdict.Faults) > 0 || verdict.Unchecked != "" {
			verdicts[served[i]] = verdict
		}
	}
	return verdicts, err
}

// Create returns the answer to an object that does not exist yet.
func (s *Server) Create(t *target.Sync, o *target.Object) apiserver.Verdict {
	if len(o.Unknown) > 0 {
		return s.validateWithUnknowns(t, o, apiserver.Create)
	}
	if s.OneSync {
		return apiserver.Create(s.Request(t, o))
	}
	key := creation{o.Content(), o.GVK, t.Features, t.MethodOf(o), s.Definition(o.CRD)}
	cached, found := s.created.Load(key)
	if !found {
		cached, _ = s.created.LoadOrStore(key, apiserver.Create(s.Request(t, o)))
	}
	verdict := cached.(apiserver.Verdict)
	verdict.Faults = slices.Clone(verdict.Faults)
	return verdict
}

// Request returns the object as the applier would send it, in the namespace that it names itself.
// Its unknown values have placeholders of the right type.
func (s *Server) Request(t *target.Sync, o *target.Object) apiserver.Request {
	request := s.asWritten(t, o)
	if len(o.Unknown) > 0 {
		request.Object = withPlaceholders(request.Object, s.placeholdersOf(t, o), 0)
	}
	return request
}

func (s *Server) asWritten(t *target.Sync, o *target.Object) apiserver.Request {
	method := t.MethodOf(o)
	return apiserver.Request{
		Features: t.Features, GVK: o.GVK, Object: o.Tree(), Definition: s.Definition(o.CRD),
		ServerSide: method == applier.ServerSideApply, NoLastApplied: method == applier.CreateOrUpdate || method == applier.Replace, Replace: method == applier.Replace,
	}
}

// Definition returns what validates the objects of a CRD, and nil for nil.
func (s *Server) Definition(crd *catalog.CRD) *apiserver.Definition {
	if crd == nil {
		return nil
	}
	cached, found := s.byCRD.Load(crd)
	if !found {
		if cached = newDefinition(crd); crd.Source != nil {
			cached, _ = s.byContent.LoadOrStore(crd.Source.Content(), cached)
		}
		cached, _ = s.byCRD.LoadOrStore(crd, cached)
	}
	return cached.(*apiserver.Definition)
}

func newDefinition(crd *catalog.CRD) *apiserver.Definition {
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
