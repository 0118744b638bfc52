package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
)

// findUnhashed warns of the references that still hold a generated object's name without its hash.
// It goes by the names of fields, since custom resources are where kustomize misses most.
func (b *build) findUnhashed(objects []*object) {
	hashed := map[string][]*object{}
	for _, o := range objects {
		if o.NeedHashSuffix() {
			for _, id := range o.PrevIds() {
				hashed[id.Name] = append(hashed[id.Name], o)
			}
		}
	}
	if len(hashed) == 0 {
		return
	}
	for i, referrer := range objects {
		if referrer.GetKind() == known.CRD.Kind {
			continue
		}
		eachText(referrer.YNode(), make(diag.Path, 0, 16), func(path diag.Path, parent *yaml.Node, name string) {
			if hashed[name] == nil {
				return
			}
			kind, namespace := referredKind(path, parent), referrer.GetNamespace()
			if elsewhere := textOf(parent, "namespace"); elsewhere != "" {
				namespace = elsewhere
			}
			// An object without a namespace gets the applier's, which may be any.
			inReach := func(o *object) bool {
				return o.GetKind() == kind && (namespace == "" || o.GetNamespace() == "" || o.GetNamespace() == namespace)
			}
			if meant := slices.IndexFunc(hashed[name], inReach); meant >= 0 &&
				!slices.ContainsFunc(objects, func(o *object) bool { return o.GetName() == name && inReach(o) }) {
				b.warnings = append(b.warnings, Warning{
					Kind: UnhashedReference, Object: i, Place: Place{Field: slices.Clone(path)}, Subject: kind + " " + name,
				})
			}
		})
	}
}

func eachText(node *yaml.Node, path diag.Path, visit func(path diag.Path, parent *yaml.Node, text string)) {
	for i, child := range node.Content {
		step := diag.Step{Index: i, InList: true}
		if node.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			step = diag.Step{Key: node.Content[i-1].Value}
		}
		if child.Kind == yaml.ScalarNode {
			visit(append(path, step), node, child.Value)
		} else {
			eachText(child, append(path, step), visit)
		}
	}
}

// referredKind returns ConfigMap or Secret if the field looks like a reference to one.
func referredKind(path diag.Path, parent *yaml.Node) string {
	keys := slices.DeleteFunc(slices.Clone(path), func(step diag.Step) bool { return step.InList })
	if len(keys) < 2 || slices.ContainsFunc(keys, func(step diag.Step) bool {
		return slices.Contains([]string{"metadata", "data", "stringData", "matchLabels", "selector"}, step.Key)
	}) {
		return ""
	}
	field := keys[len(keys)-1].Key
	if field == "name" {
		if kind := textOf(parent, "kind"); kind != "" {
			return kind
		}
		field = keys[len(keys)-2].Key
	}
	field = strings.ToLower(field)
	for _, ending := range []string{"s", "name", "keyref", "ref"} {
		field = strings.TrimSuffix(field, ending)
		for _, kind := range []string{"ConfigMap", "Secret"} {
			if strings.HasSuffix(field, strings.ToLower(kind)) {
				return kind
			}
		}
	}
	return ""
}
