package rules

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/check/versionmove"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "refused-version-move", Code: "KNV2009", Severity: diag.Error, Blocks: diag.BlocksObject,
	Doc: `Server-side apply would refuse to move a custom resource to another API version.

The server converts the object back to the version that it was last applied at.
Without a conversion webhook that only renames the version, so a field that the
old one lacks fails with "field not declared in schema". A default of the storage
version is such a field too. Flux's MigrateAPIVersion gate avoids it. This needs
the whole CRD, and --base or a snapshot with managedFields.`,
	Example: example.Example{Args: "--applier config-sync", Diff: `
 apiVersion: example.com/v2
 kind: Gate
 metadata: {name: admin, namespace: default}
 spec:
   port: admin
-  access: deny
== crd.yaml
 apiVersion: apiextensions.k8s.io/v1
 kind: CustomResourceDefinition
 metadata: {name: gates.example.com}
 spec:
   group: example.com
   scope: Namespaced
   names: {kind: Gate, plural: gates}
   versions:
   - name: v2
     served: true
     storage: true
     schema:
       openAPIV3Schema:
         type: object
         properties:
           spec: {type: object, properties: {port: {type: string}, access: {type: string}}}
   - name: v1
     served: true
     storage: false
     schema:
       openAPIV3Schema:
         type: object
         properties:
           spec: {type: object, properties: {port: {type: string}}}` + example.Snapshot + `
 - apiVersion: example.com/v2
   kind: Gate
   metadata:
     name: admin
     namespace: default
     managedFields:
     - manager: configsync.gke.io
       operation: Apply
       apiVersion: example.com/v1
       fieldsType: FieldsV1
       fieldsV1: {"f:spec": {"f:port": {}}}
   spec: {port: admin}`},
	Check: func(p *analysis.Pass) {
		p.EachLive(func(i int, c target.PlacedObject, live *manifest.Object) {
			refusal, refused := versionmove.Check(p.Sync, c, live)
			if refused && !p.Plan().Skipped[i] && !flux.MigratesVersions(p.Sync) {
				p.ReportPlaced(c, versionMoveFinding(p, c, refusal))
			}
		})
	},
})

func versionMoveFinding(p *analysis.Pass, c target.PlacedObject, refusal versionmove.Refusal) diag.Finding {
	move := fmt.Sprintf("%s moves from %s to %s", c.ID(), refusal.From, c.GVK.Version)
	f := diag.Finding{
		Path: diag.AtAPIVersion,
		Help: "first set the apiVersion of its managedFields on the cluster to " + c.APIVersion,
	}
	switch {
	case refusal.Field == nil:
		f.Message = fmt.Sprintf("%s, but the server needs %s for that, and the CRD no longer has it", move, refusal.From)
		f.Help = "keep " + refusal.From + " in the CRD until the object has moved"
	case refusal.IsWritten:
		f.Path = refusal.Field
		f.Message = fmt.Sprintf("%s, and the server refuses %s meanwhile, since %s has no such field",
			move, refusal.Field, refusal.From)
		f.Help = "change the version first, and add this field in a later change"
	default:
		f.Message = fmt.Sprintf("%s, but the stored object has %s, which %s lacks: field not declared in schema",
			move, refusal.Field, refusal.From)
	}
	if p.Applier.Is(applier.Flux) {
		f.Help += ", or turn on the MigrateAPIVersion gate of kustomize-controller"
	}
	return f
}
