package reference

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/provider"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
	"github.com/knvet/knvet/internal/support/parallel"
)

// selectorRow describes a kind that selects Pods or Services of its namespace by their labels.
type selectorRow struct {
	of, selects schema.GroupKind
	// at leads to the labels, and ports to the names of the ports that it uses.
	at, ports          string
	effect, portEffect string
}

var selectorRows = []selectorRow{
	{
		of: known.Service, selects: known.Pod, at: "spec selector", ports: "spec ports targetPort",
		effect: "the Service would have no endpoints", portEffect: "that port would have no endpoints",
	},
	{
		of: kind("ServiceMonitor.monitoring.coreos.com"), selects: known.Service,
		at: "spec selector matchLabels", ports: "spec endpoints port",
		effect: "nothing would be scraped", portEffect: "that endpoint would not be scraped",
	},
	{
		of: kind("PodMonitor.monitoring.coreos.com"), selects: known.Pod,
		at: "spec selector matchLabels", ports: "spec podMetricsEndpoints port",
		effect: "nothing would be scraped", portEffect: "that endpoint would not be scraped",
	},
	{
		of: kind("PodDisruptionBudget.policy"), selects: known.Pod, at: "spec selector matchLabels",
		effect: "the budget would protect nothing",
	},
}

// labelled is a Service, or the template of some Pods.
type labelled struct {
	target.ClusterObject
	// kind is Service or Pod.
	kind   schema.GroupKind
	labels map[string]string
	ports  []string
	// isOpen is set if only the cluster knows some of its labels or ports.
	isOpen bool
}

// labelKey is a label of the objects of a kind in one namespace. Under objectName stands their own name.
type labelKey struct {
	kind                  schema.GroupKind
	namespace, key, value string
}

const objectName = ""

var byLabel = target.PerCluster(func(c *target.Cluster) map[labelKey][]*labelled {
	index := map[labelKey][]*labelled{}
	for _, l := range slices.Concat(parallel.Map(slices.Collect(c.Objects()), labelledIn)...) {
		named := labelKey{l.kind, l.Namespace, objectName, l.Name}
		index[named] = append(index[named], l)
		for key, value := range l.labels {
			label := labelKey{l.kind, l.Namespace, key, value}
			index[label] = append(index[label], l)
		}
	}
	return index
})

// labelledIn returns the Service that an object is, or the templates of its Pods.
func labelledIn(o target.ClusterObject) (all []*labelled) {
	if o.Is(known.Service) {
		return []*labelled{newLabelled(known.Service, o, rootOf(o.Tree()), "spec ports name")}
	}
	if !workload.Possible(o.GroupKind()) {
		return nil
	}
	for _, pod := range workload.Pods(o.GroupKind(), o.Tree()) {
		all = append(all, newLabelled(known.Pod, o, pod.Field, "spec containers ports name"))
	}
	return all
}

func newLabelled(kind schema.GroupKind, o target.ClusterObject, holder manifest.Field, ports string) *labelled {
	l := &labelled{ClusterObject: o, kind: kind, labels: map[string]string{}}
	l.isOpen = o.Unknown.Touches(holder.Path.Key("metadata", "labels"))
	for _, port := range fieldsAt(holder, ports) {
		l.ports = append(l.ports, port.Text)
		l.isOpen = l.isOpen || provider.IsPattern(port.Text)
	}
	for _, port := range fieldsAt(holder, "spec initContainers ports name") {
		l.ports = append(l.ports, port.Text)
	}
	for _, label := range holder.Get("metadata", "labels").Fields() {
		l.labels[label.Key] = label.Text
	}
	return l
}

// setAtRunTime matches the keys of the labels that controllers, or the Pods themselves, add.
var setAtRunTime = regexp.MustCompile(
	`(?i)pod-name|pod-index|-hash$|job-name|deploymentconfig|role$|active|leader|master|primary|standby|ready`)

// Unmatched returns the selectors of a sync that narrowly miss an object, or name a port that what they select lacks.
func Unmatched(t *target.Sync) (faults []Fault) {
	for _, row := range selectorRows {
		if len(t.OfKind(row.of)) == 0 {
			continue
		}
		for _, o := range t.Placed {
			if !o.Is(row.of) || !t.Sends(o.Object) || o.PlacementUnknown {
				continue
			}
			for _, f := range row.check(target.ClusterObject{PlacedObject: o, By: t}) {
				faults = append(faults, Fault{f, o})
			}
		}
	}
	return faults
}

func (row selectorRow) check(o target.ClusterObject) []diag.Finding {
	root := rootOf(o.Tree())
	selector := root.Child(strings.Fields(row.at)...)
	wanted := map[string]string{}
	for _, label := range selector.Fields() {
		wanted[label.Key] = label.Text
	}
	if len(wanted) == 0 || o.Unknown.Touches(selector.Path) || selectsElsewhere(root.Get("spec"), o.Namespace) {
		return nil
	}
	index := byLabel(o.By.Cluster)
	var lists [][]*labelled
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		lists = append(lists, index[labelKey{row.selects, o.Namespace, key, wanted[key]}])
	}
	slices.SortStableFunc(lists, func(a, b []*labelled) int { return len(a) - len(b) })
	var selected []*labelled
	for _, l := range lists[0] {
		if len(selected) < maxSelected && len(l.differences(wanted)) == 0 {
			selected = append(selected, l)
		}
	}
	if len(selected) > 0 {
		return row.missingPorts(root, selected)
	}
	lists = append([][]*labelled{index[labelKey{row.selects, o.Namespace, objectName, o.Name}]}, lists...)
	return row.nearMiss(o, selector, wanted, lists)
}

// maxSelected is how many of the objects that one selector matches are asked for their ports.
const maxSelected = 64

// selectsElsewhere reports whether the selector is not for the object's own namespace, or is not used at all.
func selectsElsewhere(spec *tree.Node, namespace string) bool {
	namespaces := spec.Get("namespaceSelector")
	isOther := func(name tree.Node) bool { return name.Text != namespace }
	return namespaces.Get("any").Bool() || slices.ContainsFunc(namespaces.Get("matchNames").Items(), isOther) ||
		spec.Get("type").Str() == "ExternalName"
}

// differences returns the keys of the wanted labels that the object lacks or has otherwise, in order.
func (l *labelled) differences(wanted map[string]string) (keys []string) {
	for key, value := range wanted {
		if own, has := l.labels[key]; !has || own != value {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// selectsAll reports whether a workload's own selector asks for the labels. If its template
// lacks them the server refuses it, so the fault is in the workload.
func (l *labelled) selectsAll(wanted map[string]string) bool {
	own := l.Get("spec", "selector", "matchLabels")
	for key, value := range wanted {
		if own.Get(key).Str() != value {
			return false
		}
	}
	return true
}

// nearMiss looks for an object of the same sync that has the selector's name, or all but one of its labels.
func (row selectorRow) nearMiss(
	o target.ClusterObject, selector manifest.Field, wanted map[string]string, lists [][]*labelled,
) []diag.Finding {
	for _, list := range lists {
		for _, l := range list[:min(len(list), maxTried)] {
			keys := l.differences(wanted)
			mayMatchLater := l.isOpen || slices.ContainsFunc(keys, setAtRunTime.MatchString)
			if l.By != o.By || mayMatchLater || !l.isMeantBy(o, keys, wanted) || l.selectsAll(wanted) {
				continue
			}
			key, has := keys[0], "no such label"
			if value, isSet := l.labels[key]; isSet {
				has = key + ": " + value
			}
			return []diag.Finding{{
				Path:    selector.Path.Key(key),
				Message: fmt.Sprintf("no %s has all these labels, so %s", row.selects.Kind, row.effect),
				Help: fmt.Sprintf("this asks for %s: %s, and %s in %s has %s",
					key, wanted[key], l.Object, l.Where(), has),
				Related: l.Related("what may have been meant"),
			}}
		}
	}
	return nil
}

// isMeantBy takes a label with another value to stand for another workload, unless a name or a typo says otherwise.
func (l *labelled) isMeantBy(o target.ClusterObject, keys []string, wanted map[string]string) bool {
	if l.Name == o.Name {
		return true
	}
	if len(keys) > 1 {
		return false
	}
	if value, isSet := l.labels[keys[0]]; isSet {
		return nearest.IsTypo(wanted[keys[0]], value)
	}
	_, mayBeMade := indexOf(o.By.Cluster).namedAfter(known.ID{Namespace: o.Namespace, Name: o.Name})
	return !mayBeMade && l.Doc.File.Dir() == o.Doc.File.Dir()
}

func (row selectorRow) missingPorts(root manifest.Field, selected []*labelled) (findings []diag.Finding) {
	if row.ports == "" || len(selected) == maxSelected {
		return nil
	}
	for _, port := range fieldsAt(root, row.ports) {
		mayHave := func(l *labelled) bool { return l.isOpen || slices.Contains(l.ports, port.Text) }
		if port.Str() == "" || provider.IsPattern(port.Text) || slices.ContainsFunc(selected, mayHave) {
			continue
		}
		first, has := selected[0], "no named port"
		if len(first.ports) > 0 {
			has = strings.Join(first.ports[:min(len(first.ports), maxListed)], ", ")
		}
		findings = append(findings, diag.Finding{
			Path: port.Path,
			Message: fmt.Sprintf("no selected %s has a port named %s, so %s",
				row.selects.Kind, port.Text, row.portEffect),
			Help:    fmt.Sprintf("correct the name here or in %s, where %s has %s", first.Where(), first.Object, has),
			Related: first.Related("what is selected"),
		})
	}
	return findings
}
