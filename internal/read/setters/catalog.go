package setters

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

const setNamespaceImage = "set-namespace"

// mutators do what the functions of kpt's catalogue do, by the name of their image.
var mutators = map[string]func(r *run, config *manifest.Object, items []*item) error{
	setNamespaceImage:    setNamespace,
	"set-labels":         setLabels,
	"set-annotations":    setAnnotations,
	"apply-replacements": applyReplacements,
}

// argumentsOf returns the data of a ConfigMap, or else the field of the function's own kind.
func argumentsOf(config *manifest.Object, keys ...string) *tree.Node {
	if config.Is(known.ConfigMap) {
		return config.Get("data")
	}
	return config.Tree().Get(keys...)
}

func withoutLocal(items []*item) []*item {
	return slices.DeleteFunc(slices.Clone(items), func(it *item) bool {
		mark := it.object.Annotations.Get(known.LocalConfig)
		return it.object.Is(known.Kptfile) || (mark.IsSet() && mark.Text != "false")
	})
}

// eachMap visits the maps at a dotted path, in which [] stands for each item of a list.
// With create, it adds the maps that are missing on the way.
func eachMap(node *kyaml.RNode, path string, create bool, visit func(*kyaml.RNode)) {
	key, rest, _ := strings.Cut(path, ".")
	switch {
	case node == nil:
	case key == "[]":
		items, _ := node.Elements()
		for _, element := range items {
			eachMap(element, rest, create, visit)
		}
	case node.YNode().Kind != kyaml.MappingNode:
	case key == "":
		visit(node)
	default:
		field := node.Field(key)
		if (field == nil || field.Value.IsTaggedNull()) && create && !strings.Contains(rest, "[]") {
			setField(node, key, kyaml.NewMapRNode(nil))
			field = node.Field(key)
		}
		if field != nil {
			eachMap(field.Value, rest, create, visit)
		}
	}
}

// setField is for a node that is known to be a map, so it cannot fail.
func setField(node *kyaml.RNode, key string, value *kyaml.RNode) {
	if field := node.Field(key); field != nil {
		field.Value.SetYNode(value.YNode())
		return
	}
	node.YNode().Content = append(node.YNode().Content, kyaml.NewStringRNode(key).YNode(), value.YNode())
}

func setText(node *kyaml.RNode, key, text string) {
	value := kyaml.NewStringRNode(text)
	value.YNode().Style = kyaml.DoubleQuotedStyle
	setField(node, key, value)
}

func fieldOf(node *kyaml.RNode, key string) *kyaml.RNode {
	if field := node.Field(key); field != nil {
		return field.Value
	}
	return nil
}

// namespaceHolders are the maps of cluster-scoped kinds that set-namespace edits, if they have a namespace.
var namespaceHolders = map[string]string{
	"CustomResourceDefinition": "spec.conversion.webhook.clientConfig.service",
	"APIService":               "spec.service",
	"ClusterRoleBinding":       "subjects.[]",
}

func setNamespace(_ *run, config *manifest.Object, items []*item) error {
	arguments := argumentsOf(config)
	namespace, matcher := arguments.Get("namespace").Str(), arguments.Get("namespaceMatcher").Str()
	if config.Name == "kptfile.kpt.dev" {
		namespace = cmp.Or(namespace, arguments.Get("name").Str())
	}
	if namespace == "" {
		return errors.New("its config gives no namespace")
	}
	items = withoutLocal(items)
	moved := map[string]bool{}
	for _, it := range items {
		o := it.object
		replace := func(key string) func(*kyaml.RNode) {
			return func(holder *kyaml.RNode) {
				now := kyaml.GetValue(fieldOf(holder, key))
				if matcher == "" || matcher == cmp.Or(now, "default") || matcher == upstreamNamespace(o) {
					setText(holder, key, namespace)
				}
			}
		}
		// An unknown kind counts as namespaced only if it has a namespace.
		switch namespaced, builtin := release.Scope(o.GroupKind()); {
		case o.Is(known.Namespace):
			eachMap(it.RNode, "metadata", false, replace("name"))
		case namespaced || (!builtin && o.Namespace != ""):
			eachMap(it.RNode, "metadata", false, replace("namespace"))
			moved[dependencyOn(o, cmp.Or(o.Namespace, "default"))] = it.GetNamespace() == namespace
		case namespaceHolders[o.Kind] != "":
			eachMap(it.RNode, namespaceHolders[o.Kind], false, ifHas("namespace", replace("namespace")))
		}
	}
	for _, it := range items {
		moveDependency(it, moved, namespace)
	}
	return nil
}

func ifHas(key string, visit func(*kyaml.RNode)) func(*kyaml.RNode) {
	return func(node *kyaml.RNode) {
		if node.Field(key) != nil {
			visit(node)
		}
	}
}

// upstreamNamespace returns the one that kpt recorded when it fetched the package, as GROUP|KIND|NAMESPACE|NAME.
func upstreamNamespace(o *manifest.Object) string {
	identifier, _ := o.Annotation("internal.kpt.dev/upstream-identifier")
	if parts := strings.Split(identifier, "|"); len(parts) == 4 {
		return parts[2]
	}
	return ""
}

const dependsOn = "config.kubernetes.io/depends-on"

func dependencyOn(o *manifest.Object, namespace string) string {
	return strings.Join([]string{o.GVK.Group, "namespaces", namespace, o.Kind, o.Name}, "/")
}

// moveDependency updates a depends-on annotation that names a single object, if that has moved.
func moveDependency(it *item, moved map[string]bool, namespace string) {
	if target, _ := it.object.Annotation(dependsOn); moved[target] {
		parts := strings.Split(target, "/")
		parts[2] = namespace
		eachMap(it.RNode, "metadata.annotations", false, func(annotations *kyaml.RNode) {
			setText(annotations, dependsOn, strings.Join(parts, "/"))
		})
	}
}

// place is a map that set-labels or set-annotations writes to. Without create, only keys that it has are set.
type place struct {
	kinds  []string
	path   string
	create bool
}

var (
	withPods     = []string{"Deployment", "ReplicaSet", "DaemonSet", "StatefulSet", "Job", "ReplicationController"}
	withSelector = []string{"Deployment", "ReplicaSet", "DaemonSet", "StatefulSet"}
	cronJob      = []string{"CronJob"}
	policy       = []string{"NetworkPolicy"}
)

// metadataPlaces returns the labels or the annotations of an object and of its templates.
func metadataPlaces(key string) []place {
	return []place{
		{nil, "metadata." + key, true},
		{withPods, "spec.template.metadata." + key, true},
		{cronJob, "spec.jobTemplate.metadata." + key, true},
		{cronJob, "spec.jobTemplate.spec.template.metadata." + key, true},
	}
}

var labelPlaces = append(metadataPlaces("labels"), []place{
	{[]string{"Service", "ReplicationController"}, "spec.selector", true},
	{withSelector, "spec.selector.matchLabels", true},
	{[]string{"Job", "PodDisruptionBudget"}, "spec.selector.matchLabels", false},
	{withPods, "spec.template.spec.topologySpreadConstraints.[].labelSelector.matchLabels", false},
	{cronJob, "spec.jobTemplate.spec.selector.matchLabels", false},
	{[]string{"StatefulSet"}, "spec.volumeClaimTemplates.[].metadata.labels", true},
	{policy, "spec.podSelector.matchLabels", false},
	{policy, "spec.ingress.[].from.[].podSelector.matchLabels", false},
	{policy, "spec.egress.[].to.[].podSelector.matchLabels", false},
}...)

func setLabels(r *run, config *manifest.Object, items []*item) error {
	return r.setEntries(argumentsOf(config, "labels"), labelPlaces, withoutLocal(items))
}

func setAnnotations(r *run, config *manifest.Object, items []*item) error {
	annotations := argumentsOf(config, "annotations")
	if len(annotations.Fields()) == 0 {
		return errors.New("its config gives no annotation")
	}
	return r.setEntries(annotations, metadataPlaces("annotations"), items)
}

func (r *run) setEntries(entries *tree.Node, places []place, items []*item) error {
	// Each entry is looked for among those that are set before it.
	count := len(entries.Fields())
	r.added += len(items) * count
	if err := r.charge(len(items) * count * count); err != nil {
		return err
	}
	for _, it := range items {
		for _, p := range places {
			if p.kinds == nil || slices.Contains(p.kinds, it.object.Kind) {
				eachMap(it.RNode, p.path, p.create && count > 0, func(node *kyaml.RNode) { p.set(node, entries) })
			}
		}
	}
	return nil
}

func (p place) set(node *kyaml.RNode, entries *tree.Node) {
	for _, entry := range entries.Fields() {
		if p.create || node.Field(entry.Key) != nil {
			setText(node, entry.Key, entry.Text)
		}
	}
}

// applyReplacements runs kustomize's own filter, as the function does.
func applyReplacements(r *run, config *manifest.Object, items []*item) (err error) {
	if config.Kind != "ApplyReplacements" {
		return fmt.Errorf("its config is a %s, not an ApplyReplacements", config.Kind)
	}
	var replacements []types.Replacement
	if err := config.Get("replacements").Decode(&replacements); err != nil {
		return fmt.Errorf("its replacements cannot be read: %w", err)
	}
	defer func() {
		// The filter panics on some paths, as the function then would.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	for _, one := range replacements {
		source, err := sourceOf(one, items)
		if err != nil {
			return err
		}
		for _, target := range eachField(one.Targets) {
			one.Targets = []*types.TargetSelector{target}
			if err := r.replace(one, source, items); err != nil {
				return err
			}
		}
	}
	return nil
}

func runFilter(one types.Replacement, nodes ...*kyaml.RNode) error {
	_, err := replacement.Filter{Replacements: []types.Replacement{one}}.Filter(nodes)
	return err
}

// sourceOf returns a copy of the one object that a replacement takes its value from.
func sourceOf(one types.Replacement, items []*item) (*kyaml.RNode, error) {
	one.Targets = []*types.TargetSelector{}
	nodes := make([]*kyaml.RNode, len(items))
	for i, it := range items {
		nodes[i] = it.RNode
	}
	if err := runFilter(one, nodes...); err != nil {
		return nil, err
	}
	for _, node := range nodes {
		if runFilter(one, node) == nil {
			return node.Copy(), nil
		}
	}
	return nil, errors.New("a replacement has no source")
}

// eachField returns a target for each field of each target.
func eachField(targets []*types.TargetSelector) (single []*types.TargetSelector) {
	for _, target := range targets {
		switch {
		case target == nil:
		case len(target.FieldPaths) == 0:
			single = append(single, target)
		default:
			for _, path := range target.FieldPaths {
				one := *target
				one.FieldPaths = []string{path}
				single = append(single, &one)
			}
		}
	}
	return single
}

// replace sets one field in each item that has it. The function's releases pass
// over an object that lacks the field, where today's kustomize would stop.
func (r *run) replace(one types.Replacement, source *kyaml.RNode, items []*item) error {
	for _, it := range items {
		before := sizeOf(it.YNode())
		nodes := []*kyaml.RNode{it.RNode, source.Copy()}
		if runFilter(types.Replacement{Source: one.Source, Targets: []*types.TargetSelector{}}, it.RNode) == nil {
			// It is the source, which must not be there twice.
			nodes = nodes[:1]
		}
		_ = runFilter(one, nodes...)
		r.added += max(sizeOf(it.YNode())-before, 0)
		if err := r.charge(before + sizeOf(source.YNode())); err != nil {
			return err
		}
	}
	return nil
}
