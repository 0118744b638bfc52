package rules

import (
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/resolve/target"
)

// passOn returns the check that reports the API server's faults of one reason.
func passOn(reason apiserver.Reason) func(*Pass) {
	return func(p *Pass) { p.eachFault(reason, p.Report) }
}

func (p *Pass) eachFault(reason apiserver.Reason, report func(*target.Object, Finding)) {
	if len(p.Verdicts) == 0 {
		return
	}
	for _, object := range p.Declared {
		for _, fault := range p.Verdicts[object].Faults {
			if fault.Reason == reason {
				report(object, fromFault(fault))
			}
		}
	}
}

func fromFault(fault apiserver.Fault) Finding {
	return Finding{Path: fault.Path, Message: fault.Message, Help: fault.Help, Fix: fault.Fix}
}
