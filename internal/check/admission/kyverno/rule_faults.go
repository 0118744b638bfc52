package kyverno

import (
	"reflect"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// longestName is that of a policy, which Kyverno puts in labels, and of a rule.
const longestName = 63

// inspection collects what Kyverno's webhook refuses of a ClusterPolicy or Policy.
type inspection struct {
	*rulePolicy
	root    *tree.Node
	queries *variable.Queries
	found   []fault
}

func (in *inspection) refuse(path diag.Path, message, help string) {
	if !slices.ContainsFunc(in.found, func(f fault) bool { return slices.Equal(f.path, path) }) {
		in.found = append(in.found, fault{path: path, message: message, help: help})
	}
}

func (in *inspection) isNamespaced() bool { return isNamespaced(in.root.Get("kind").Str()) }

func checkRulePolicy(p *rulePolicy, written []*rule, root *tree.Node, queries *variable.Queries) []fault {
	in := &inspection{rulePolicy: p, root: root, queries: queries}
	if len(root.Get("metadata", "name").Str()) > longestName {
		in.refuse(diag.AtName, "its name is longer than 63 characters", "shorten the name")
	}
	onlyValidates := !slices.ContainsFunc(written, func(r *rule) bool { return r.Validate == nil })
	if isFalse(p.Admission) && (isFalse(p.Background) || !onlyValidates) {
		in.refuse(diag.At("spec", "admission"), "only a policy that validates in the background may disable admission",
			"delete this field")
	}
	if in.isNamespaced() && len(p.Overrides) > 0 {
		in.refuse(diag.At("spec", "validationFailureActionOverrides"), "only a ClusterPolicy may override its action",
			"delete this field")
	}
	names := map[string]bool{}
	for i, r := range written {
		path := rulePath(i)
		if names[r.Name] {
			in.refuse(path.Key("name"), "two rules have the name "+r.Name, "rename one")
		}
		names[r.Name] = true
		in.checkBody(r, path)
		in.checkSelection(r, path)
		in.checkTexts(path)
	}
	return in.found
}

func countSet(flags ...bool) int {
	return len(slices.DeleteFunc(flags, func(isSet bool) bool { return !isSet }))
}

func (in *inspection) checkBody(r *rule, path diag.Path) {
	if countSet(r.Validate != nil, r.Mutate != nil, r.Generate != nil, len(r.Images) > 0) != 1 {
		in.refuse(path, "a rule needs exactly one of validate, mutate, generate and verifyImages",
			"give each its own rule, and check their indentation")
		return
	}
	if r.Mutate != nil && r.Mutate.JSONPatch != "" {
		in.checkJSONPatch(r.Mutate.JSONPatch, path.Key("mutate", "patchesJson6902"))
	}
	v := r.Validate
	if v == nil {
		return
	}
	hasPattern, hasLoop := v.Pattern != nil, v.ForEach != nil
	others := countSet(v.AnyPattern != nil, v.Deny != nil, v.CEL != nil, v.PodSecurity != nil, v.Manifests != nil)
	if countSet(hasPattern, hasLoop)+others != 1 {
		in.refuse(path.Key("validate"),
			"validate needs exactly one of pattern, anyPattern, deny, foreach, cel and podSecurity",
			"give each its own rule, and check their indentation")
	}
	if v.CEL != nil {
		in.checkCEL(r, path)
	} else if r.CELPreconditions != nil {
		in.refuse(path.Key("celPreconditions"), "celPreconditions go only with validate.cel", "use preconditions")
	}
}

func (in *inspection) checkJSONPatch(text string, path diag.Path) {
	operations, err := parseJSONPatch(withoutVariables(text))
	if err != nil && variable.IsLiteral(text) {
		in.refuse(path, "it is no JSON patch: "+err.Error(), "write a list of operations, each with op, path and value")
	}
	for _, operation := range operations {
		if target, _ := operation.Path(); !strings.HasPrefix(target, "/") {
			in.refuse(path, "the path "+target+" does not start with a slash", "write it as /"+target)
		}
	}
}

// checkCEL finds what Kyverno compiles only when an object comes.
func (in *inspection) checkCEL(r *rule, path diag.Path) {
	if len(r.Context) > 0 {
		in.refuse(path.Key("context"), "a rule in CEL cannot have a context", "use cel.variables or cel.paramRef")
	}
	isEnforced := strings.EqualFold(r.Validate.Action, "Enforce") ||
		r.Validate.Action == "" && strings.EqualFold(in.Action, "Enforce")
	if !isEnforced {
		return
	}
	places := map[string]diag.Path{
		"matchConditions": path.Key("celPreconditions"),
		"variables":       path.Key("validate", "cel", "variables"),
		"validations":     path.Key("validate", "cel", "expressions"),
	}
	locate := func(at diag.Path) diag.Path { return slices.Concat(places[at[0].Key], at[1:]) }
	for _, f := range compileFaults(r.cel(), locate) {
		f.effect = "the policy would be stored, and refuse every object that the rule matches"
		// Without its messageExpression, a rule has its plain message.
		if f.path[len(f.path)-1].Key != "messageExpression" {
			in.found = append(in.found, f)
		}
	}
}

func (in *inspection) checkSelection(r *rule, path diag.Path) {
	in.checkFilters(&r.Match, path.Key("match"))
	in.checkFilters(&r.Exclude, path.Key("exclude"))
	key, list := r.Match.each()
	for i, f := range list {
		at := filterPath(path.Key("match"), key, i)
		if len(f.Resources.Kinds) == 0 {
			in.refuse(at, "the match names no kind", "add resources.kinds")
		}
		isExcluded := func(excluded filter) bool { return reflect.DeepEqual(f, excluded) }
		if key == "any" && slices.ContainsFunc(r.Exclude.Any, isExcluded) {
			in.refuse(at, "the rule excludes what it matches", "delete this entry from match or from exclude")
		}
	}
}

func filterPath(filters diag.Path, key string, i int) diag.Path {
	if key == "" {
		return filters
	}
	return filters.Key(key).Index(i)
}

const noBackground = "set spec.background: false"

func (in *inspection) checkFilters(f *filters, path diag.Path) {
	if countSet(len(f.Any) > 0, len(f.All) > 0, !f.Resources.isEmpty()) > 1 {
		in.refuse(path, "only one of any, all and resources may stand here", "keep one of them")
	}
	key, list := f.each()
	for i, filter := range list {
		at := filterPath(path, key, i)
		if filter.namesCaller() && !isFalse(in.Background) {
			in.refuse(at, "a policy that runs in the background cannot select users, groups or roles", noBackground)
		}
		in.checkResources(&filter.Resources, at.Key("resources"))
	}
}

func (in *inspection) checkResources(r *resources, path diag.Path) {
	hasWildcard := slices.ContainsFunc(r.Kinds, func(kind kindPattern) bool { return kind.text == "*" })
	switch {
	case hasWildcard && !isFalse(in.Background):
		in.refuse(path.Key("kinds"), "a policy that runs in the background cannot match every kind", noBackground)
	case hasWildcard && len(r.Kinds) > 1:
		in.refuse(path.Key("kinds"), "* cannot stand beside other kinds", "delete the others")
	}
	if r.Name != "" && len(r.Names) > 0 {
		in.refuse(path.Key("name"), "name and names cannot stand together", "move the name into names")
	}
	if r.Selector != nil && len(r.Selector.MatchLabels)+len(r.Selector.MatchExpressions) == 0 {
		in.refuse(path.Key("selector"), "the selector is empty", "add matchLabels, or delete the selector")
	}
	if in.isNamespaced() && len(r.Namespaces) > 0 {
		in.refuse(path.Key("namespaces"), "a Policy cannot select namespaces", "delete this field, or use a ClusterPolicy")
	}
}
