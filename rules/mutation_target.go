package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "mutation-target", Code: "KNV2009", Severity: diag.Error, Requires: analysis.Inventory, Blocks: diag.BlocksObject,
	Doc: `The targetPath of an apply-time mutation does not match exactly one field.

The applier replaces a value and never adds one, so the manifest needs a
placeholder there. With a token the field must be a string. A string that lacks
the token is applied as it is, without a word, so that is a warning.`,
	Example: example.Example{Diff: example.Mutation + `
         sourcePath: $.spec.clusterIP
         targetPath: $.data.address
+data:
+  address: unknown` + example.MutationSource},
	Check: checkMutationTarget,
})

func checkMutationTarget(p *analysis.Pass) {
	for object, dependencies := range dependencies(p) {
		if len(dependencies.Substitutions) == 0 {
			continue
		}
		content := asSent(object)
		// What lies within a value that an earlier substitution replaced is not known.
		var replaced [][]string
		for _, s := range dependencies.Substitutions {
			keys := depends.LeadingKeys(s.TargetPath)
			if slices.ContainsFunc(replaced, func(outer []string) bool { return len(outer) <= len(keys) && slices.Equal(outer, keys[:len(outer)]) }) {
				continue
			}
			if f := targetFault(content, s); f.Message != "" {
				f.Path = diag.AtAnnotations.Key(depends.Mutation)
				p.Report(object, f)
			} else if s.Token == "" && len(keys) > 0 && !strings.ContainsAny(s.TargetPath, "?*") {
				replaced = append(replaced, keys)
			}
		}
	}
}

// asSent is the manifest with the namespace that the applier fills in before it mutates.
func asSent(object *target.Object) map[string]any {
	sent := unstructured.Unstructured{Object: object.Tree().Object()}
	if object.Scope != catalog.ClusterScoped {
		sent.SetNamespace(cmp.Or(object.Namespace, "default"))
	}
	return sent.Object
}

func targetFault(content map[string]any, s depends.Substitution) diag.Finding {
	values, err := depends.Select(content, s.TargetPath)
	name := strings.TrimSpace("targetPath " + s.TargetPath)
	switch {
	case err != nil:
		return diag.Finding{Message: name + " " + err.Error(), Help: "give a JSONPath to one field, such as $.data.address"}
	case len(values) == 0:
		return diag.Finding{
			Message: name + " matches no field of this object",
			Help:    "correct the path, or add the field with a placeholder value",
		}
	case len(values) > 1:
		return diag.Finding{
			Message: fmt.Sprintf("%s matches %d fields, and must match exactly one", name, len(values)),
			Help:    "write one substitution for each field",
		}
	}
	switch text, isText := values[0].(string); {
	case s.Token == "":
	case !isText:
		return diag.Finding{
			Message: fmt.Sprintf("%s is not a string, so it cannot hold the token %s", name, s.Token),
			Help:    "delete the token to replace the whole value",
		}
	case !strings.Contains(text, s.Token):
		return diag.Finding{
			Accepted: true,
			Message:  fmt.Sprintf("%s does not hold the token %s, so nothing would be substituted", name, s.Token),
			Help:     "spell the token alike in both places, or delete it to replace the whole value",
		}
	}
	return diag.Finding{}
}
