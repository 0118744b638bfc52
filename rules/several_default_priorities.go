package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/exclusive"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "several-default-priorities", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `Two PriorityClasses of a cluster have globalDefault: true.

The server refuses the second, since the first "is already marked as default".
The other may be in any sync of the cluster, or in the snapshot. Keep one.`,
	Example: example.Example{Diff: `
 apiVersion: scheduling.k8s.io/v1
 kind: PriorityClass
 metadata:
   name: normal
 value: 1000
 globalDefault: true
 ---
 apiVersion: scheduling.k8s.io/v1
 kind: PriorityClass
 metadata:
   name: batch
 value: 100
-globalDefault: true`},
	Check: func(p *analysis.Pass) {
		for _, clash := range exclusive.PriorityClasses.Clashes(p.Sync) {
			p.ReportPlaced(clash.PlacedObject, diag.Finding{
				Path:    clash.Path,
				Message: fmt.Sprintf("%s already has globalDefault: true, and a cluster has one default", clash.DescribeHolder()),
				Related: clash.Related,
				Help:    "delete globalDefault from one of the two",
			})
		}
	},
})
