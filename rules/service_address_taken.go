package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/exclusive"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "service-address-taken", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `Two Services of a cluster ask for the same node port or cluster IP.

The server gives it to the first, and tells the second that the "provided port is already allocated",
or the "provided IP is already allocated". Protocols make no difference. The other
Service may be in any sync of the cluster, or in the snapshot. Choose another, or
delete the field so that the server picks one.`,
	Example: example.Example{Diff: `
 apiVersion: v1
 kind: Service
 metadata:
   name: web
 spec:
   type: NodePort
   ports:
   - {port: 80, nodePort: 30080}
 ---
 apiVersion: v1
 kind: Service
 metadata:
   name: admin
 spec:
   type: NodePort
   ports:
-  - {port: 80, nodePort: 30080}
+  - {port: 80, nodePort: 30081}`},
	Check: func(p *analysis.Pass) {
		for _, clash := range exclusive.Services.Clashes(p.Sync) {
			p.ReportPlaced(clash.PlacedObject, diag.Finding{
				Path: clash.Path, Message: fmt.Sprintf("%s is already taken by %s", clash.What, clash.DescribeHolder()),
				Related: clash.Related,
				Help:    "choose another, or delete the field so that the server picks a free one",
			})
		}
	},
})
