package flux

import (
	"context"
	"errors"
	"fmt"
	"hash/adler32"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/budget"
)

// InvalidResourceSet is the rule for a ResourceSet whose templates fail.
const InvalidResourceSet diag.RuleID = "invalid-resource-set"

const operatorGroup = "fluxcd.controlplane.io"

var resourceSetKind = schema.GroupKind{Group: operatorGroup, Kind: "ResourceSet"}

type resourceSetSpec struct {
	Inputs         []manifest.Field
	InputsFrom     manifest.Field
	InputStrategy  struct{ Name string }
	CommonMetadata commonMetadata

	Resources         []manifest.Field
	ResourcesTemplate manifest.Field
	Steps             []setStep
}

// setStep holds templates. A ResourceSet without steps has them in its spec.
type setStep struct {
	Resources         []manifest.Field
	ResourcesTemplate manifest.Field
}

// resourceSet renders a ResourceSet of the Flux Operator: each of its templates, once for each input.
type resourceSet struct {
	declaring
	spec resourceSetSpec
}

func lacksTemplates(o *manifest.Object) bool {
	return !o.Get("spec", "resources").IsSet() && !o.Get("spec", "resourcesTemplate").IsSet() &&
		!o.Get("spec", "steps").IsSet()
}

func isOfResourceSet(t *target.Sync) bool {
	return t.Declaration.Object != nil && t.Declaration.Object.Is(resourceSetKind)
}

// hasOperatorMark reports whether an annotation of the operator has the value.
func hasOperatorMark(o *manifest.Object, name, value string) bool {
	annotation, _ := o.Annotation(operatorGroup + "/" + name)
	return strings.EqualFold(annotation, value)
}

func followResourceSet(ctx follow.Context, o *manifest.Object) []follow.Sync {
	s := &resourceSet{declaringIn(ctx, o), specOf[resourceSetSpec](o)}
	sync := follow.Sync{Applier: applier.Flux, Renderer: s}
	sync.Declaration = follow.Declaration{
		Field: diag.AtName, Prune: true, PruneOnRemoval: !hasOperatorMark(o, "reconcile", "disabled"),
		Force: hasOperatorMark(o, "force", "enabled"),
		Keep:  applier.Annotation{Key: operatorGroup + "/prune", Value: "disabled"},
	}
	for _, entry := range o.Get("spec", "dependsOn").Items() {
		kind := schema.FromAPIVersionAndKind(entry.Get("apiVersion").Str(), entry.Get("kind").Str()).GroupKind()
		id := known.ID{GroupKind: kind, Namespace: entry.Get("namespace").Str(), Name: entry.Get("name").Str()}
		sync.DependsOn = append(sync.DependsOn, id.String())
	}
	switch {
	case len(s.spec.InputsFrom.Items()) > 0:
		sync.Field, sync.Unchecked = s.spec.InputsFrom.Path, &diag.Unchecked{
			Why:  "its inputs come from a provider, which only the cluster can ask",
			Help: "check what flux-operator build resourceset makes of sample inputs, with knvet vet --applier flux -",
		}
	case s.unknown.Covers(atSpec.Key("inputs")):
		sync.Unchecked = restsOnUnknown("list of inputs")
	}
	return []follow.Sync{sync}
}

// Render implements render.Renderer.
func (s *resourceSet) Render(ctx context.Context, _ render.Env) (*render.Output, error) {
	documents, err := s.expand()
	fault, isFault := errors.AsType[*setFault](err)
	placeholders := s.placeholders()
	switch {
	case errors.Is(err, budget.ErrExceeded):
		return &render.Output{Unchecked: &diag.Unchecked{
			Why: "its templates take more time or memory than knvet gives them", Help: "split it, or simplify its loops",
		}}, nil
	case isFault && len(placeholders) > 0 && !fault.isCertain:
		return &render.Output{Unchecked: restsOnUnknown("template fails, and it")}, nil
	case isFault:
		failure := failureAt(fault.site, fault.problem, fault.help)
		failure.Rule = InvalidResourceSet
		return &render.Output{Failure: failure}, nil
	case err != nil:
		return nil, err
	}
	e := &edits{Placeholders: placeholders, Common: s.commonEntries(s.spec.CommonMetadata), MarksCopies: true}
	return &render.Output{Documents: documents}, e.applyTo(ctx, documents)
}

// setFault stops the operator from applying anything of a ResourceSet.
type setFault struct {
	site          manifest.Site
	problem, help string
	// isCertain is set if no value of a variable could avoid it.
	isCertain bool
}

func (f *setFault) Error() string { return f.problem }

// expand returns the objects of all steps. Of those that are the same, the first counts.
func (s *resourceSet) expand() (documents []*manifest.Document, _ error) {
	steps := s.spec.Steps
	if len(steps) == 0 {
		steps = []setStep{{s.spec.Resources, s.spec.ResourcesTemplate}}
	}
	x, stepOf := newExpander(s.Object), map[known.ID]int{}
	for i, step := range steps {
		made, err := x.expandStep(step, s.inputs())
		if err != nil {
			return nil, err
		}
		for _, object := range made {
			earlier, isRepeated := stepOf[object.id]
			switch {
			case !isRepeated:
				stepOf[object.id] = i
				documents = append(documents, object.document)
			case earlier != i:
				return nil, &setFault{
					site: s.Site(atSpec.Key("steps").Index(i)), problem: "an earlier step has " + object.id.String() + " too",
					help: "keep it in one step", isCertain: true,
				}
			}
		}
	}
	return documents, nil
}

// input is what the function inputs returns in a template, and where that is written.
type input struct {
	values  map[string]any
	written manifest.Field
}

// inputs has one without values for a ResourceSet that lists none, whose templates are rendered once.
func (s *resourceSet) inputs() (all []input) {
	for i, written := range s.spec.Inputs {
		values := written.Object()
		values["provider"] = map[string]any{
			"apiVersion": s.APIVersion, "kind": s.Kind, "name": s.Name, "namespace": s.Namespace,
		}
		if s.spec.InputStrategy.Name == "Permute" {
			key := templateKey(s.Name)
			values = map[string]any{key: values, "id": fmt.Sprint(adler32.Checksum(fmt.Appendf(nil, "%s=%d", key, i)))}
		}
		all = append(all, input{values, written})
	}
	if all == nil {
		return []input{{}}
	}
	return all
}

var keyWord = regexp.MustCompile(`[a-z0-9]+`)

// templateKey spells an object's name so that a template can use it as a field.
func templateKey(name string) string { return strings.Join(keyWord.FindAllString(name, -1), "_") }

// copyMarks are the annotations by which the operator fills a ConfigMap or a Secret from another.
var copyMarks = []string{operatorGroup + "/copyFrom", operatorGroup + "/convertKubeConfigFrom"}

func isCopy(o *manifest.Object) bool {
	return slices.ContainsFunc(copyMarks, func(key string) bool {
		_, isSet := o.Annotation(key)
		return isSet
	})
}

// markCopied takes the data of such an object for unknown.
func (e *edit) markCopied() {
	if slices.ContainsFunc(copyMarks, func(key string) bool { return e.root.At(diag.AtAnnotations.Key(key)).IsSet() }) {
		e.Unknown = append(e.Unknown, diag.At("data"), diag.At("stringData"))
	}
}
