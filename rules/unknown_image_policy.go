package rules

import (
	"bytes"
	"regexp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

var _ = analysis.Register(analysis.Rule{
	ID: "unknown-image-policy", Severity: diag.Warning, Requires: analysis.Flux,
	Doc: `A $imagepolicy comment names an ImagePolicy that the repository does not have.

Flux passes over such a marker, so the image is never updated. This is reported
only if the repository has other ImagePolicies.`,
	Example: example.Example{Args: example.FluxArgs, Diff: example.FluxApp + example.ShopConfigMap + `
 data:
-  image: web:1.4 # {"$imagepolicy": "flux-system:wbe"}
+  image: web:1.4 # {"$imagepolicy": "flux-system:web"}
 ---
 apiVersion: image.toolkit.fluxcd.io/v1
 kind: ImagePolicy
 metadata:
   name: web
   namespace: flux-system
 spec:
   imageRepositoryRef: {name: web}
   policy: {semver: {range: 1.x}}` + example.FluxSync},
	Check: checkUnknownImagePolicy,
})

var (
	imagePolicy = schema.GroupKind{Group: "image.toolkit.fluxcd.io", Kind: "ImagePolicy"}
	// imageMarker captures the name, in a line that is not a comment as a whole.
	imageMarker = regexp.MustCompile(`(?m)^[ \t-]*[^#\s-].*#\s*\{"\$imagepolicy":\s*"[\w-]+:([\w.-]+)[:"]`)
)

func checkUnknownImagePolicy(p *analysis.Pass) {
	for file := range p.InputFiles() {
		if !bytes.Contains(file.Data, []byte("$imagepolicy")) || !p.HasWritten(imagePolicy) {
			continue
		}
		number := int32(0)
		for line := range bytes.Lines(file.Data) {
			number++
			if !bytes.Contains(line, []byte("$imagepolicy")) {
				continue
			}
			match := imageMarker.FindSubmatchIndex(line)
			if match == nil {
				continue
			}
			name := string(line[match[2]:match[3]])
			if len(p.WrittenAs(imagePolicy, name)) > 0 || len(p.Cluster.NamespacesOf(imagePolicy, name)) > 0 {
				continue
			}
			p.ReportDocument(&manifest.Document{File: file, Line: 1, Data: file.Data}, diag.Finding{
				At: diag.Position{Line: number, Column: int32(match[2]) + 1}, Group: name,
				Message: "the repository has no ImagePolicy " + name + ", so Flux would never update this image",
				Help:    "correct the name, declare the policy, or delete the comment",
			})
		}
	}
}
