package analysis

import (
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

// ServerFaults returns the check that reports the API server's faults of one reason.
func ServerFaults(reason apiserver.Reason) func(*Pass) {
	return func(p *Pass) { p.EachFault(reason, p.Report) }
}

func (p *Pass) EachFault(reason apiserver.Reason, report func(*target.Object, diag.Finding)) {
	if len(p.Verdicts) == 0 {
		return
	}
	for _, object := range p.Declared {
		for _, fault := range p.Verdicts[object].Faults {
			if fault.Reason == reason {
				report(object, withDefinition(object, fault))
			}
		}
	}
}

// withDefinition says where a definition came from that may be older or newer than the cluster's.
func withDefinition(object *target.Object, fault apiserver.Fault) diag.Finding {
	f := fault.Finding
	if object.CRD == nil || object.CRD.Origin == "" || f.Path.HasPrefix(diag.At("metadata")) {
		return f
	}
	cause := diag.ForeignDefinition
	if object.CRD.FromCatalog && fault.Reason == apiserver.UnknownField && !fault.Misspelt {
		cause = diag.CatalogMayLag
	}
	f.Doubts = f.Doubts.With(cause, object.CRD.Origin)
	return f
}
