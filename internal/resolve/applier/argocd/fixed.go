package argocd

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// sourcesVary reports whether the Applications of a generator may differ in their sources.
func (s *applicationSet) sourcesVary(generator manifest.Field) bool {
	hasParameter := func(source sourceSpec) bool { return varies(source.Self) }
	return s.mayChangeSource(generator) || slices.ContainsFunc(applicationAt(s.Spec.Template).sources(), hasParameter)
}

// mayChangeSource reports whether templatePatch or a generator's own template may lie over the common source.
func (s *applicationSet) mayChangeSource(generator manifest.Field) bool {
	own := generatorOf(generator).Template.Get("spec")
	return strings.Contains(s.Spec.TemplatePatch.Value(), "source") || !isZero(own.Get("source")) ||
		!isZero(own.Get("sources"))
}

// followFixedSource checks what all Applications of a generator share although knvet cannot run it: a source
// whose place has no parameter. The sync stays unchecked, and goes to a cluster of its own, since its real
// destinations are not known.
func (s *applicationSet) followFixedSource(own follow.Sync) follow.Sync {
	template := applicationAt(s.Spec.Template)
	if slices.ContainsFunc(s.Spec.Generators, s.mayChangeSource) || !template.hasFixedPlace() {
		return own
	}
	owner := s.Self.Owner
	spec, _ := withPlaceholders(s.Spec.Template.Get("spec"), false).(map[string]any)
	content := map[string]any{
		"apiVersion": owner.APIVersion, "kind": known.Application.Kind, "spec": spec,
		"metadata": map[string]any{"name": generatedName, "namespace": owner.Namespace},
	}
	namespace := template.Spec.Destination.Namespace.Value()
	if strings.Contains(namespace, "{{") {
		namespace = generatedName
	}
	spec["destination"] = map[string]any{"name": "destination of " + owner.Name, "namespace": namespace}
	declared := func(path diag.Path) diag.Path { return slices.Concat(s.Spec.Template.Path, path) }
	object := manifest.Derive(owner.Doc.File, content, func(path diag.Path) manifest.Site {
		return owner.Site(declared(path))
	})
	if object == nil {
		return own
	}
	app := newApplication(object)
	app.declared, app.partial = declared, true
	sync := app.follow(s.argo)
	all, isRendered := sync.Renderer.(*sources)
	if !isRendered || !template.hasFixedOptions() {
		own.Dir, own.Faults = sync.Dir, sync.Faults
		return own
	}
	all.unchecked = own.Unchecked
	sync.Renderer = partialRender{all, slices.ContainsFunc(s.Spec.Generators, s.sourcesVary)}
	sync.Name, sync.Field, sync.Prune, sync.PruneOnRemoval = "", own.Field, false, false
	return sync
}

// generatedName stands for a name that only the generator knows.
const generatedName = "generated"

func varies(f manifest.Field) bool { return f.IsSet() && hasTemplate(f.Node) }

// hasFixedPlace reports whether no parameter decides where a template's sources are.
func (a *application) hasFixedPlace() bool {
	return !slices.ContainsFunc(a.sources(), func(source sourceSpec) bool {
		place := []manifest.Field{source.RepoURL, source.Dir, source.Chart, source.Ref}
		if isRemoteChart(source) {
			place = append(place, source.TargetRevision)
		}
		return !source.Self.IsSet() || slices.ContainsFunc(place, varies)
	})
}

// hasFixedOptions reports whether a template's parameters are single values, and choose no file and no structure.
func (a *application) hasFixedOptions() bool {
	return !slices.ContainsFunc(a.sources(), func(source sourceSpec) bool {
		options := slices.Concat(source.Helm.ValueFiles, source.Kustomize.Patches, source.Kustomize.Components)
		options = append(options, source.Directory.Self, source.Helm.Self.Child("fileParameters"))
		values := source.Helm.Values.Value()
		_, _, err := tree.Parse([]byte(action.ReplaceAllLiteralString(values, unknownParameter)), tree.YAML11)
		return slices.ContainsFunc(options, varies) || err != nil || structuralAction.MatchString(values)
	})
}

// unknownParameter stands for the value of one, in the form of a variable that only the cluster knows.
const unknownParameter = "${parameter}"

// placeholder keeps unknownParameter from being taken for a variable of the build, which would be empty.
func (a *application) placeholder() string {
	if a.partial {
		return unknownParameter
	}
	return ""
}

var (
	action           = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	structuralAction = regexp.MustCompile(`\{\{-?\s*(if|range|with|template)\s|\bto(Yaml|Json)\b|(?m:^\s*\{\{)`)
)

// withPlaceholders returns a template's content with a placeholder for each parameter in a chart's values.
// Elsewhere a text that has a parameter is left out, and so is an item of a list that has one.
func withPlaceholders(node *tree.Node, inValues bool) any {
	inValues = inValues || slices.Contains([]string{"values", "valuesObject", "parameters", "targetRevision"}, node.Key)
	switch node.Kind() {
	case tree.Map:
		fields := map[string]any{}
		for _, f := range node.Fields() {
			if value := withPlaceholders(&f, inValues); value != nil || f.Kind() == tree.Null {
				fields[action.ReplaceAllLiteralString(f.Key, generatedName)] = value
			}
		}
		return fields
	case tree.List:
		items := []any{}
		for _, item := range node.Items() {
			if inValues || node.Key == "sources" || !hasTemplate(&item) {
				items = append(items, withPlaceholders(&item, inValues))
			}
		}
		return items
	}
	switch {
	case !action.MatchString(node.Str()):
		return node.Plain()
	case inValues:
		return action.ReplaceAllLiteralString(node.Text, unknownParameter)
	default:
		return nil
	}
}

// partialRender marks what rests on the placeholders as unknown.
type partialRender struct {
	*sources
	// hasPlaceholders is unset if no parameter reaches the sources.
	hasPlaceholders bool
}

// Render implements render.Renderer.
func (p partialRender) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	output, err := p.sources.Render(ctx, env)
	if err != nil {
		return nil, err
	}
	// A value may have an effect only where a parameter switches it on.
	output.Warnings = slices.DeleteFunc(output.Warnings, func(f render.Finding) bool { return f.Rule == helm.UnusedValue })
	for i, document := range output.Documents {
		if !document.Rendered || !p.hasPlaceholders {
			continue
		}
		marked := *document
		marked.Doubts = marked.Doubts.With(diag.MissingValues, "its generator")
		if root, _, err := tree.Parse(document.Data, tree.YAML11); err == nil && root != nil {
			marked.Unknown = slices.Concat(marked.Unknown, manifest.PathsWhere(root, manifest.HasVariable))
		}
		output.Documents[i] = &marked
	}
	return output, nil
}
