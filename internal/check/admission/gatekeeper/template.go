package gatekeeper

import (
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/admission/rego"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/memo"
)

// Programs holds a run's templates by their content, whichever clusters have them.
type Programs struct{ byContent memo.Map[tree.Packed, *code] }

// template is the ConstraintTemplate of a kind on one cluster.
type template struct {
	*code
	name string
	// applied is set if a sync sends it, so that a fault in it is reported there.
	applied bool
	// library names where it comes from, if that is Gatekeeper's library and not the cluster.
	library string
	// unknown is set if it is not available, or not known in full.
	unknown string
}

// code is a template's target. It is compiled when a constraint first matches an object.
type code struct {
	operations []string
	// cel runs in place of rego if there are both. path leads to the map that holds the one that runs.
	cel  *expression.Source
	rego rego.Source
	path diag.Path

	// generatesPolicy is set if Gatekeeper makes a ValidatingAdmissionPolicy of the CEL.
	generatesPolicy bool

	celProgram  func() *expression.Program
	regoProgram func() (*rego.Program, *rego.Error)
}

// ConstraintKind returns the kind that a ConstraintTemplate defines.
func ConstraintKind(template *tree.Node) schema.GroupKind {
	kind := template.Get("spec", "crd", "spec", "names", "kind").Str()
	return schema.GroupKind{Group: known.ConstraintGroup, Kind: kind}
}

// templateOf looks on the cluster, and then among the definitions that the constraint's sync knows.
func (p *Plugin) templateOf(constraint plugin.Source) *template {
	name := strings.ToLower(constraint.Kind)
	s, found := p.cluster.Get(known.ID{GroupKind: known.ConstraintTemplate, Name: name})
	if !found {
		// A kind without a CRD has no known scope, so the template may have been given a namespace.
		templates := p.cluster.OfKind(known.ConstraintTemplate)
		if i := slices.IndexFunc(templates, func(t plugin.Source) bool { return t.Name == name }); i >= 0 {
			s, found = templates[i], true
		}
	}
	switch crd := constraint.CRD; {
	case found:
		return &template{code: p.codeOf(s.Object.Object), name: name, applied: s.Applied(), unknown: s.UnknownAt(diag.At("spec", "targets"))}
	case crd != nil && crd.Source != nil && crd.Source.Is(known.ConstraintTemplate):
		return &template{code: p.codeOf(crd.Source), name: name}
	case crd != nil && crd.LibraryTemplate != nil:
		read := func() *code { return readCode(crd.LibraryTemplate) }
		return &template{code: p.programs.byContent.Get(crd.LibraryTemplate.Pack(), read), name: name, library: crd.Origin}
	}
	return &template{code: &code{}, name: name, unknown: "the ConstraintTemplate " + name + ", which is neither in the repository nor in a snapshot"}
}

func (p *Plugin) codeOf(template *manifest.Object) *code {
	return p.programs.byContent.Get(template.Content(), func() *code { return readCode(template.Tree()) })
}

func readCode(root *tree.Node) *code {
	path := diag.At("spec", "targets").Index(0)
	target, c := manifest.Field{Node: root.At(path), Path: path}, &code{path: path}
	// What does not decode is left empty, and then does not compile.
	_ = target.Get("operations").Decode(&c.operations)
	_ = target.Filter(func(field *tree.Node) bool { return field.Key != "version" }).Decode(&c.rego)
	for engine := range target.Each("code") {
		switch source := engine.Child("source"); {
		case engine.Get("engine").Str() == "K8sNativeValidation":
			c.cel, c.path = readCEL(source.Node), source.Path
			c.generatesPolicy = !source.Get("generateVAP").IsSet() || source.Get("generateVAP").Bool()
		case engine.Get("engine").Str() == "Rego" && c.rego.Rego == "":
			if _ = source.Decode(&c.rego); c.cel == nil {
				c.path = source.Path
			}
		}
	}
	c.celProgram = sync.OnceValue(func() *expression.Program { return expression.Compile(c.cel) })
	c.regoProgram = sync.OnceValues(func() (*rego.Program, *rego.Error) { return rego.Compile(c.rego) })
	return c
}

func readCEL(source *tree.Node) *expression.Source {
	var written struct {
		Validations   []admissionv1.Validation      `json:"validations"`
		Variables     []admissionv1.Variable        `json:"variables"`
		FailurePolicy admissionv1.FailurePolicyType `json:"failurePolicy"`
		// Gatekeeper reads this key in the singular.
		MatchConditions []admissionv1.MatchCondition `json:"matchCondition"`
	}
	_ = source.Decode(&written)
	return &expression.Source{
		Validations: written.Validations, MatchConditions: written.MatchConditions, FailurePolicy: written.FailurePolicy,
		Variables: append([]admissionv1.Variable{
			// It differs only for a deletion, which knvet does not review.
			{Name: "anyObject", Expression: "object"},
			{Name: "params", Expression: "has(params.spec) && has(params.spec.parameters) ? params.spec.parameters : null"},
		}, written.Variables...),
	}
}

func (c *code) reviews(operation admission.Operation) bool {
	return len(c.operations) == 0 || slices.Contains(c.operations, "*") || slices.Contains(c.operations, string(operation))
}
