package gatekeeper

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/plugin"
)

// ExpansionKind has Gatekeeper review a workload as the object that it would make, and refuse the workload for that.
var ExpansionKind = schema.GroupKind{Group: "expansion.gatekeeper.sh", Kind: "ExpansionTemplate"}

// maxExpansions is the longest chain that is followed, as from a CronJob over its Job to a Pod.
const maxExpansions = 3

type expansion struct {
	ApplyTo   applyTo                 `json:"applyTo"`
	Source    string                  `json:"templateSource"`
	Generated metav1.GroupVersionKind `json:"generatedGVK"`
	Action    string                  `json:"enforcementAction"`
	title     string
}

// applyTo lists the kinds that an ExpansionTemplate or a mutator is for.
type applyTo []struct {
	Groups   []string `json:"groups"`
	Versions []string `json:"versions"`
	Kinds    []string `json:"kinds"`
}

func (a applyTo) has(gvk schema.GroupVersionKind) bool {
	for _, entry := range a {
		if slices.Contains(entry.Groups, gvk.Group) && slices.Contains(entry.Versions, gvk.Version) && slices.Contains(entry.Kinds, gvk.Kind) {
			return true
		}
	}
	return false
}

func (a applyTo) isComplete() bool {
	for _, entry := range a {
		if len(entry.Groups) == 0 || len(entry.Versions) == 0 || len(entry.Kinds) == 0 {
			return false
		}
	}
	return len(a) > 0
}

func loadExpansions(c *plugin.Cluster) (expansions []expansion) {
	for _, s := range c.OfKind(ExpansionKind) {
		if e := (expansion{title: s.String()}); !c.Refuses(s) && s.Tree().Get("spec").Decode(&e) == nil {
			expansions = append(expansions, e)
		}
	}
	return expansions
}

// expand returns what the ExpansionTemplates make of a subject, and of that in turn.
func (p *Plugin) expand(parent *subject, depth int) (subjects []*subject) {
	for _, e := range p.expansions {
		if depth == maxExpansions || !e.ApplyTo.has(parent.gvk) {
			continue
		}
		keys := strings.Split(e.Source, ".")
		s := &subject{
			Request: parent.Request, gvk: schema.GroupVersionKind(e.Generated), name: strings.ToLower(parent.name + "-" + e.Generated.Kind),
			keys: slices.Concat(parent.keys, keys), expandedBy: e.title, action: e.Action,
		}
		subjects = append(subjects, s.showing(func() *plugin.Review { return s.generated(parent, keys) }))
		subjects = append(subjects, p.expand(s, depth+1)...)
	}
	return subjects
}

// generated returns the review of a template in the parent. It gets none of the defaults that a real object would.
func (s *subject) generated(parent *subject, keys []string) *plugin.Review {
	if parent.review() == nil {
		return nil
	}
	found, _, _ := unstructured.NestedFieldNoCopy(parent.review().Object, keys...)
	template, isMap := found.(plugin.Content)
	if !isMap {
		return nil
	}
	object, metadata := maps.Clone(template), plugin.Content{}
	if written, isMap := template["metadata"].(plugin.Content); isMap {
		maps.Copy(metadata, written)
	}
	namespace := parent.review().Request["namespace"]
	metadata["name"], metadata["namespace"] = s.name, namespace
	metadata["ownerReferences"] = []any{plugin.Content{"apiVersion": parent.gvk.GroupVersion().String(), "kind": parent.gvk.Kind, "name": parent.name, "uid": ""}}
	object["apiVersion"], object["kind"], object["metadata"] = s.gvk.GroupVersion().String(), s.gvk.Kind, metadata
	return &plugin.Review{
		Object: object, Namespace: parent.review().Namespace, Uncertain: parent.review().Uncertain,
		Request: plugin.Content{
			"kind": plugin.Content{"group": s.gvk.Group, "version": s.gvk.Version, "kind": s.gvk.Kind},
			"name": s.name, "namespace": namespace, "operation": string(s.Operation()), "userInfo": plugin.Content{},
		},
	}
}
