package rules

import (
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/reference"
	"github.com/knvet/knvet/internal/resolve/target"
)

// referenceCheck returns the check that reports what one of package reference's functions finds.
func referenceCheck(find func(*target.Sync) []reference.Fault) func(*analysis.Pass) {
	return func(p *analysis.Pass) {
		if p.Declaration.Loose {
			return
		}
		for _, fault := range find(p.Sync) {
			// A value that the server refuses is one fault already.
			if !refuses(p, fault.Object.Object, fault.Path) {
				p.ReportPlaced(fault.Object, fault.Finding)
			}
		}
	}
}
