package kyverno

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/knvet/knvet/internal/check/admission/expression"
)

// generateVariants adapts a policy that matches Pods alone, with no selector of objects, to their controllers.
func (p *celPolicy) generateVariants() (variants []*variant) {
	if !p.isForPods() {
		return nil
	}
	wanted := p.Autogen.PodControllers.Controllers
	for _, c := range podControllers {
		resources := p.Match
		resources.ResourceRules = nil
		for _, gvk := range c.kinds {
			resource := strings.ToLower(gvk.Kind) + "s"
			if gvk.Group != "" && (wanted == nil || slices.Contains(wanted, resource)) {
				rule := p.Match.ResourceRules[0]
				rule.APIGroups, rule.Resources = []string{gvk.Group}, []string{resource}
				resources.ResourceRules = append(resources.ResourceRules, rule)
			}
		}
		if len(resources.ResourceRules) > 0 {
			variants = append(variants, newVariant(resources, c.adaptSource(&p.Source)))
		}
	}
	return variants
}

func (p *celPolicy) isForPods() bool {
	rules := p.Match.ResourceRules
	selector, err := metav1.LabelSelectorAsSelector(p.Match.ObjectSelector)
	if len(rules) != 1 || len(p.Match.ExcludeResourceRules) > 0 || err != nil || !selector.Empty() {
		return false
	}
	return len(rules[0].ResourceNames) == 0 && slices.Equal(rules[0].APIGroups, []string{""}) &&
		slices.Equal(rules[0].APIVersions, []string{"v1"}) && slices.Equal(rules[0].Resources, []string{"pods"})
}

func (c controllers) adaptSource(written *expression.Source) *expression.Source {
	if len(written.Mutations) > 0 {
		return c.adaptMutations(written)
	}
	data, _ := json.Marshal(written)
	text := c.rewrite(string(data), "", "spec", "metadata")
	// A template has no namespace of its own.
	text = strings.ReplaceAll(text, "."+strings.Join(c.template, ".")+".metadata.namespace", ".metadata.namespace")
	adapted := &expression.Source{}
	_ = json.Unmarshal([]byte(text), adapted) // Only the insides of strings have changed.
	return adapted
}

var objectType = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bObject(\s*[.{])`) })

// adaptMutations leaves variables and JSON patches as they are, like Kyverno.
func (c controllers) adaptMutations(written *expression.Source) *expression.Source {
	rewrite := func(text string) string {
		return c.rewrite(text, "", "spec", "metadata.labels", "metadata.annotations")
	}
	adapted := *written
	adapted.MatchConditions = slices.Clone(written.MatchConditions)
	for i, condition := range adapted.MatchConditions {
		adapted.MatchConditions[i].Expression = rewrite(condition.Expression)
	}
	adapted.Mutations = slices.Clone(written.Mutations)
	for i, mutation := range adapted.Mutations {
		if mutation.ApplyConfiguration == nil {
			continue
		}
		text := rewrite(mutation.ApplyConfiguration.Expression)
		text = objectType().ReplaceAllString(text, "Object."+strings.Join(c.template, ".")+"$1")
		for depth, key := range slices.Backward(c.template) {
			parentType := strings.Join(slices.Concat([]string{"Object"}, c.template[:depth]), ".")
			text = parentType + "{" + key + ": " + text + "\n}"
		}
		adapted.Mutations[i].ApplyConfiguration = &admissionv1.ApplyConfiguration{Expression: text}
	}
	return &adapted
}
