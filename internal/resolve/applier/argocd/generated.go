package argocd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// checkGenerated holds a generated Application to what the controller and the server ask of it.
func (s *applicationSet) checkGenerated(app *application) error {
	root := app.object.Root()
	missing := manifest.PathsWhere(root.Node, func(node *tree.Node) bool { return strings.Contains(node.Str(), noValue) })
	faults := metadataFaults(root.Child("metadata"))
	if s.guessed && len(missing)+len(faults) > 0 {
		// The cluster's real Secret may have the parameter. Only its source must be known to go on.
		return nil
	}
	for _, path := range missing {
		at := manifest.Field{Path: app.declared(path)}
		message := fmt.Sprintf("the generator gives %s no parameter for this field, which becomes %s",
			app.object.Name, noValue)
		const help = "correct the parameter's name, or give it a default; " +
			"missingkey=error in goTemplateOptions makes Argo CD report this"
		switch key := lastKey(path); {
		case path.HasPrefix(diag.AtLabels) || (slices.Contains(neededFields, key) && isOwnField(path)):
			return faultAt(at, message, help)
		case slices.Contains([]string{"path", "namespace", "valueFiles"}, key) && isOwnField(path):
			// Their own checks report these.
		default:
			app.missingParameters = append(app.missingParameters, diag.Finding{
				Rule: InvalidApplicationSet, Path: at.Path, Message: message, Help: help, Accepted: true, Group: at.Path.String(),
			})
		}
	}
	if len(faults) > 0 {
		at := manifest.Field{Path: app.declared(faults[0].at.Path)}
		return faultAt(at, "the generated Application "+app.object.Name+" is invalid: "+faults[0].problem, faults[0].help)
	}
	return nil
}

// neededFields are those without whose value an Application cannot be created or rendered.
var neededFields = []string{"project", "server", "name", "repoURL", "chart", "targetRevision"}

// isOwnField is false for a field whose keys the user chooses, and for the name of an entry of a list.
func isOwnField(path diag.Path) bool {
	if lastKey(path) == "name" {
		return path.HasPrefix(diag.At("spec", "destination"))
	}
	return !slices.ContainsFunc(path, func(step diag.Step) bool {
		return slices.Contains([]string{"metadata", "valuesObject", "commonAnnotations", "annotations"}, step.Key)
	})
}

func lastKey(path diag.Path) string {
	for _, step := range slices.Backward(path) {
		if !step.InList {
			return step.Key
		}
	}
	return ""
}

// checkPatch refuses what does not decode into an Application, as the controller does.
func (s *applicationSet) checkPatch(patch *tree.Node) error {
	path, want := wrongType(patch, applicationSchema(), nil)
	if want == "" {
		return nil
	}
	subject := cmp.Or(path.String(), "its output")
	message := fmt.Sprintf("templatePatch makes %s %s, where Argo CD needs %s", subject, patch.At(path).Kind(), want)
	return faultAt(s.Spec.TemplatePatch, message, "take the quotes off a number or a boolean, and put them around text")
}

// applicationSchema also has the metadata that a patch may set, which a CRD leaves out.
var applicationSchema = sync.OnceValue(func() *tree.Node {
	definition := catalog.Bundled(known.Application.WithVersion("v1alpha1")).Manifest()
	root := definition.Get("spec", "versions").Items()[0].Get("schema", "openAPIV3Schema").Object()
	metadata := bindText[manifest.Field](`
type: object
properties:
  name: &text {type: string}
  labels: &texts {type: object, additionalProperties: *text}
  annotations: *texts
  finalizers: {type: array, items: *text}`)
	schema, _ := tree.From(mergePatch(root, map[string]any{"properties": map[string]any{"metadata": metadata.Object()}}))
	return schema
})

var kindOfType = map[string]tree.Kind{
	"object": tree.Map, "array": tree.List, "string": tree.String, "boolean": tree.Bool, "integer": tree.Int,
}

// wrongType returns the first value that has another type than its schema, and that type.
// Null fits any, and a field without a schema is passed over.
func wrongType(node, schema *tree.Node, at diag.Path) (path diag.Path, want string) {
	kind, isTyped := kindOfType[schema.Get("type").Str()]
	if !isTyped || !node.IsSet() {
		return nil, ""
	}
	if node.Kind() != kind {
		return at, kind.String()
	}
	for i := range node.Children {
		child := &node.Children[i]
		if kind == tree.List {
			path, want = wrongType(child, schema.Get("items"), at.Index(i))
		} else {
			inner := cmp.Or(schema.Get("properties", child.Key), schema.Get("additionalProperties"))
			path, want = wrongType(child, inner, at.Key(child.Key))
		}
		if want != "" {
			return path, want
		}
	}
	return nil, ""
}
