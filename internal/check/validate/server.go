// Package validate sends a package's objects to the emulated API server, as its applier would.
package validate

import (
	"context"
	"slices"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
)

// Server gives the verdicts of one run, and compiles each CRD once. The zero value is ready for use.
type Server struct {
	// Store lets objects that are written alike be validated once. It may be nil.
	Store *store.Store

	byCRD     memo.Map[*catalog.CRD, definition]
	byContent memo.Map[tree.Packed, definition]
	// undefined holds the definitions that stand in for a missing one, by whether they are for a constraint.
	undefined    memo.Map[bool, *apiserver.Definition]
	placeholders memo.Map[*target.Object, []placeholder]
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
	return stored(s, createVerdicts, t, o, func() apiserver.Verdict {
		return s.validateWithUnknowns(t, o, apiserver.Create)
	})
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
	method := t.ApplyOf(o).Method
	return apiserver.Request{
		Features: t.Features, GVK: o.GVK, Object: o.Tree(), Definition: s.Definition(o.CRD),
		ServerSide: method == applier.ServerSideApply, NoLastApplied: method == applier.CreateOrUpdate || method == applier.Replace, Replace: method == applier.Replace,
	}
}
