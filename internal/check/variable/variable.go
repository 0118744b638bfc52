// Package variable finds Flux's variables where they reach the cluster as they are written.
package variable

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier/flux"
	"github.com/knvet/knvet/internal/resolve/provider"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Use is a variable of the cluster in a field that Flux leaves as it is.
type Use struct {
	Name string
	Path diag.Path
	// Cure says why the field is left, and what to do.
	Cure string
}

// setters says how the Kustomizations of a cluster set a variable.
type setters struct {
	// isShared is set if it comes from a ConfigMap or Secret, and not only from some Kustomization's own spec.
	isShared bool
}

var variablesOf = target.PerCluster(func(c *target.Cluster) map[string]setters {
	variables, seen := map[string]setters{}, map[known.ID]bool{}
	for _, kustomization := range c.OfKind(known.FluxKustomization) {
		for _, entry := range kustomization.Tree().Get("spec", "postBuild", "substitute").Fields() {
			variables[entry.Key] = setters{isShared: variables[entry.Key].isShared}
		}
		for _, source := range flux.VariableSources(kustomization.Object.Object) {
			source.ID.Namespace = kustomization.Namespace
			if seen[source.ID] {
				continue
			}
			seen[source.ID] = true
			for _, name := range keysOf(c, source.ID) {
				variables[name] = setters{isShared: true}
			}
		}
	}
	return variables
})

func keysOf(c *target.Cluster, id known.ID) (names []string) {
	for _, p := range c.Lookup(id).Providers {
		names = append(names, p.Product.Keys.Names...)
		if p.Origin == target.Declared {
			names = append(names, provider.KeysOf(p.Object.Object).Names...)
		}
	}
	return names
}

// expression captures the name of a variable that is not escaped.
var expression = regexp.MustCompile(`(?:^|[^$])\$\{(\w+)`)

// Unsubstituted returns the uses in one object of a sync.
func Unsubstituted(t *target.Sync, o *target.Object) (uses []Use) {
	if !o.Doc.Doubts.Has(diag.UnsubstitutedVariable) || mutatorOf(t.Cluster).mentionsPostBuild {
		return nil
	}
	root := o.Tree()
	own := ownVariables(root)
	_, isMarked := o.Annotation(known.FluxKustomizeGroup + "/substitute")
	for _, doubt := range o.Doc.Doubts {
		// A Kustomization's patches become part of its own build, which may substitute them.
		isPassedOn := o.Is(known.FluxKustomization) && doubt.Path.HasPrefix(diag.At("spec", "patches"))
		text := root.At(doubt.Path).Str()
		isScript := strings.Contains(strings.TrimSpace(text), "\n")
		if doubt.Cause != diag.UnsubstitutedVariable || isPassedOn ||
			isScript && (isMarked || strings.HasPrefix(text, "#!")) {
			continue
		}
		for _, match := range expression.FindAllStringSubmatch(text, -1) {
			set, isSet := variablesOf(t.Cluster)[match[1]]
			if isSet && !own[match[1]] && (set.isShared || !isScript) {
				uses = append(uses, Use{Name: match[1], Path: doubt.Path, Cure: doubt.Detail})
				break
			}
		}
	}
	return uses
}

// ownVariables returns those that an object gives its containers, whose programs may expand them.
func ownVariables(root *tree.Node) map[string]bool {
	own := map[string]bool{}
	for _, node := range root.All() {
		if node.Key != "env" {
			continue
		}
		for _, entry := range node.Children {
			name, value := entry.Key, entry.Str()
			if node.Kind() == tree.List {
				name, value = entry.Get("name").Str(), entry.Get("value").Str()
			}
			own[name] = !strings.Contains(value, "${"+name)
		}
	}
	return own
}

// mutator is something on a cluster that may add postBuild to its Kustomizations.
type mutator struct {
	name              string
	mentionsPostBuild bool
}

var (
	mutatingWebhooks = schema.ParseGroupKind("MutatingWebhookConfiguration.admissionregistration.k8s.io")
	mutatingPolicies = []string{
		"MutatingAdmissionPolicy.admissionregistration.k8s.io", "ClusterPolicy.kyverno.io", "Policy.kyverno.io",
		"MutatingPolicy.policies.kyverno.io", "Assign.mutations.gatekeeper.sh", "ModifySet.mutations.gatekeeper.sh",
	}
)

var mutatorOf = target.PerCluster(func(c *target.Cluster) mutator {
	for _, kind := range mutatingPolicies {
		for _, policy := range c.OfKind(schema.ParseGroupKind(kind)) {
			if mentions(policy.Tree(), "postBuild") {
				return mutator{name: policy.String(), mentionsPostBuild: true}
			}
		}
	}
	for _, configuration := range c.OfKind(mutatingWebhooks) {
		for _, webhook := range configuration.Tree().Get("webhooks").Items() {
			if slices.ContainsFunc(webhook.Get("rules").Items(), matchesKustomizations) {
				return mutator{name: configuration.String()}
			}
		}
	}
	return mutator{}
})

func mentions(root *tree.Node, word string) bool {
	for _, node := range root.All() {
		if node.Key == word || strings.Contains(node.Str(), word) {
			return true
		}
	}
	return false
}

func matchesKustomizations(rule tree.Node) bool {
	has := func(list string, wanted ...string) bool {
		return slices.ContainsFunc(rule.Get(list).Items(),
			func(item tree.Node) bool { return slices.Contains(wanted, item.Text) })
	}
	return has("apiGroups", known.FluxKustomizeGroup, "*") && has("resources", "kustomizations", "*", "*/*")
}

// Doubts returns those of a finding on a variable that is unset or left as it is, where a mutator may yet provide it.
func Doubts(t *target.Sync, d *manifest.Document, f diag.Finding) diag.Doubts {
	isOnVariable := func(doubt diag.Doubt) bool {
		return doubt.Cause == diag.UnsubstitutedVariable && f.Path.HasPrefix(doubt.Path)
	}
	if f.Rule != flux.UnsetVariable && !slices.ContainsFunc(d.Doubts, isOnVariable) {
		return nil
	}
	if name := mutatorOf(t.Cluster).name; name != "" {
		return diag.Doubts{{Cause: diag.PostBuildMayBeAdded, Detail: "the " + name}}
	}
	return nil
}
