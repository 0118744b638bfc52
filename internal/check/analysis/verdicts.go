package analysis

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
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
				report(object, withDefinition(object, p.asWritten(object, fault)))
			}
		}
	}
}

// asWritten restores the spelling of a scalar that lacks its quotes. A build makes 1.1 of 1.10 and 493 of 0755,
// which in quotes are other values.
func (p *Pass) asWritten(object *target.Object, fault apiserver.Fault) apiserver.Fault {
	if !object.Doc.Rendered || fault.Fix == nil || fault.Fix.Text == "" {
		return fault
	}
	built, _, _ := tree.Parse([]byte(fault.Fix.Text), tree.YAML11)
	site := p.locators.Site(object.Object, fault.Path)
	written := p.locators.Of(site.Doc).BareScalar(site.At)
	var reworded apiserver.Fault
	switch {
	case written != nil && fmt.Sprint(written.Plain()) == fmt.Sprint(built.Plain()):
		reworded = decode.Unquoted(fault.Path, written, false)
	case built.Kind() == tree.Float:
		// Its zeros may be lost.
		reworded = decode.Unquoted(fault.Path, built, true)
	default:
		return fault
	}
	fault.Message, fault.Help, fault.Fix = reworded.Message, reworded.Help, reworded.Fix
	return fault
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
