package rules

import (
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
)

var _ = analysis.Register(analysis.Rule{
	ID: "resource-quota", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `An object does not fit a ResourceQuota of its namespace.

All that the cluster's syncs apply to the namespace is added up, on top of the
live usage if a snapshot has it. The server says "exceeded quota", or
"failed quota: " where a container leaves out the CPU or memory that a quota
limits. For a workload this is a warning: it is stored, and gets too few Pods.
Ask for less or raise the quota; a LimitRange can supply what containers leave out.`,
	Example: example.Example{Diff: `
 apiVersion: v1
 kind: ResourceQuota
 metadata:
   name: compute
 spec:
   hard: {requests.cpu: 2}
 ---` + example.Deployment + `
         resources:
           requests: {cpu: 500m}
-  replicas: 5
+  replicas: 4`},
	Check: analysis.Denials(plugin.ResourceQuota),
})
