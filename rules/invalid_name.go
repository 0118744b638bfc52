package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

var _ = analysis.Register(analysis.Rule{
	ID: "invalid-name", Code: "KNV1036", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync, Preempts: true,
	Doc: `An object's name is not a DNS subdomain.

Config Sync asks that of every kind but RBAC's, whose names may be anything
without a slash or a percent sign.`,
	Example: example.Example{Diff: `
 apiVersion: v1
 kind: ConfigMap
 metadata:
-  name: App_Settings
+  name: app.settings`},
	Check: checkInvalidName,
})

func checkInvalidName(p *analysis.Pass) {
	for _, object := range p.Declared {
		shape, problems := subdomainShape, validation.IsDNS1123Subdomain
		if object.GVK.Group == known.RBACGroup {
			shape, problems = "a name without / or %, and other than . or ..", content.IsPathSegmentName
		}
		// The advice must also satisfy the server, which asks more of a Service.
		if object.Is(known.Service) {
			shape = "at most 63 lower-case letters, digits and dashes, with a letter first and no dash last"
		}
		// A Namespace's name has a stricter rule of its own.
		if object.Name != "" && !object.Is(known.Namespace) && len(problems(object.Name)) > 0 {
			p.Report(object, diag.Finding{
				Path:    diag.AtName,
				Message: fmt.Sprintf("%q is not a valid %s name", object.Name, object.Kind),
				Help:    "use " + shape,
			})
		}
	}
}
