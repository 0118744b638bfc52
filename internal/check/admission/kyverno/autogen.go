package kyverno

import (
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/tree"
)

const autogenAnnotation = "pod-policies.kyverno.io/autogen-controllers"

// controllers are kinds with a Pod template in the same place, for which Kyverno adapts what is written for Pods.
type controllers struct {
	rulePrefix string
	template   []string
	kinds      []schema.GroupVersionKind
}

var podControllers = []controllers{
	{"autogen-", []string{"spec", "template"}, []schema.GroupVersionKind{
		{Group: "apps", Version: "v1", Kind: "DaemonSet"},
		{Group: "apps", Version: "v1", Kind: "Deployment"},
		{Group: "apps", Version: "v1", Kind: "ReplicaSet"},
		{Group: "apps", Version: "v1", Kind: "StatefulSet"},
		{Group: "batch", Version: "v1", Kind: "Job"},
		{Version: "v1", Kind: "ReplicationController"},
	}},
	{"autogen-cronjob-", []string{"spec", "jobTemplate", "spec", "template"}, []schema.GroupVersionKind{
		{Group: "batch", Version: "v1", Kind: "CronJob"},
	}},
}

// rewrite points the given fields of the object and the old object at the template. Like Kyverno, it replaces text.
func (c controllers) rewrite(text, prefix string, fields ...string) string {
	var pairs []string
	for _, object := range []string{prefix + "object.", prefix + "oldObject."} {
		for _, field := range fields {
			pairs = append(pairs, object+field, object+strings.Join(c.template, ".")+"."+field)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func isPod(kind kindPattern) bool { return kind.kind == "Pod" }

// generateRules takes each rule with its text. It returns none if any rule is one that cannot be adapted.
func generateRules(rules []*rule, texts []json.RawMessage, annotation *tree.Node) (generated []*rule) {
	if slices.ContainsFunc(rules, (*rule).preventsAutogen) {
		return nil
	}
	wanted := strings.Split(annotation.Str(), ",")
	for i, written := range rules {
		for _, c := range podControllers {
			var kinds []kindPattern
			for _, gvk := range c.kinds {
				if !annotation.IsSet() || slices.Contains(wanted, gvk.Kind) {
					kinds = append(kinds, parseKind(gvk.GroupVersion().String()+"/"+gvk.Kind))
				}
			}
			if len(kinds) > 0 && written.isForPods() {
				generated = append(generated, c.adapt(written, string(texts[i]), kinds))
			}
		}
	}
	return generated
}

func (r *rule) preventsAutogen() bool {
	if r.Generate != nil || r.Mutate != nil && r.Mutate.hasJSONPatch() {
		return true
	}
	_, matched := r.Match.each()
	_, excluded := r.Exclude.each()
	return slices.ContainsFunc(slices.Concat(matched, excluded), func(f filter) bool {
		wanted := f.Resources
		if len(wanted.Kinds) > 1 && slices.ContainsFunc(wanted.Kinds, isPod) {
			return true
		}
		return wanted.Name != "" || len(wanted.Names) > 0 || wanted.Selector != nil || wanted.Annotations != nil
	})
}

func (r *rule) isForPods() bool {
	isPodItself := func(kind kindPattern) bool { return isPod(kind) && kind.subresource == "" }
	excluded := r.Exclude.kinds()
	if len(excluded) > 0 && !slices.ContainsFunc(excluded, isPod) {
		return false
	}
	return slices.ContainsFunc(r.Match.kinds(), isPodItself) && !strings.HasPrefix(r.Name, "autogen-")
}

func (c controllers) adapt(written *rule, text string, kinds []kindPattern) *rule {
	prefix := "request."
	if written.Validate != nil && written.Validate.CEL != nil {
		prefix = ""
	}
	// Only the insides of strings change, so this reads as the written rule did.
	adapted, _ := readRule([]byte(c.rewrite(text, prefix, "spec", "metadata")))
	adapted.Name = c.rulePrefix + written.Name
	adapted.Name = adapted.Name[:min(len(adapted.Name), longestName)]
	adapted.template = c.template
	adapted.Match.replacePods(kinds)
	adapted.Exclude.replacePods(kinds)
	return adapted
}

// replacePods leaves a match with no other kinds, so that an object is not checked twice.
func (f *filters) replacePods(kinds []kindPattern) {
	replace := func(wanted *resources) {
		if slices.ContainsFunc(wanted.Kinds, isPod) {
			wanted.Kinds = kinds
		} else if len(wanted.Kinds) > 0 {
			wanted.Kinds = []kindPattern{{}}
		}
	}
	replace(&f.Resources)
	for i := range f.Any {
		replace(&f.Any[i].Resources)
	}
	for i := range f.All {
		replace(&f.All[i].Resources)
	}
}

// nest puts a pattern or patch for a Pod below the keys of a template.
func nest(keys []string, value any) any {
	for _, key := range slices.Backward(keys) {
		value = map[string]any{key: value}
	}
	return value
}
