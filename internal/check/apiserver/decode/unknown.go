package decode

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/nearest"
)

// unknownField reports a field that the structure in hand lacks. It returns
// true if it could decode the field under the name that was meant.
func (d *Decoder) unknownField(n *tree.Node, s *Shape, structure reflect.Value) (understood bool) {
	if d.guessing {
		d.badGuesses++
		return false
	}
	parent := d.path()
	fault := api.Fault{Reason: api.UnknownField, Finding: diag.Finding{
		Path: parent.Key(n.Key), Message: fmt.Sprintf("unknown field %q in %s", n.Key, d.owner(parent)),
	}}
	if exists, works := release.History(s.Name, n.Key); exists != 0 {
		fault.Message, fault.Help = otherReleaseWords(d.Release, n.Key, exists, works)
		d.Masked.AddUnknown(fault.Path)
		d.Masked.Add(parent, MissingFields)
	} else if !d.lenient {
		fault.Help, understood = d.interpret(n, s, structure)
	} else if right, found := nearestMember(n.Key, s); found {
		fault.Help = "did you mean " + right.Name + "?"
	}
	if fault.Help == "" {
		fault.Help = "delete it; kubectl explain lists the fields that belong here"
	}
	if d.lenient {
		fault.Reason, fault.Message = api.Dropped, fault.Message+"; the server drops it here in silence"
	}
	d.add(fault)
	return understood
}

func (d *Decoder) owner(path diag.Path) string {
	if len(path) == 0 {
		return d.GVK.Kind
	}
	return api.NameOf(path)
}

// interpret works out what an unknown field was meant to be, the surest reading first.
func (d *Decoder) interpret(n *tree.Node, s *Shape, structure reflect.Value) (help string, understood bool) {
	here := d.stack[len(d.stack)-1].node
	right, isNear := nearestMember(n.Key, s)
	elsewhere, isMisplaced := d.placementOf(n)
	switch successor := renamed(s.Name, n.Key); {
	case successor != "":
		d.Masked.AddUnknown(d.path().Key(n.Key))
		d.Masked.Add(d.path(), MissingFields)
		return successor, false
	case isNear && (!isMisplaced || strings.EqualFold(right.Name, n.Key) || elsewhere.distance > 2):
		if d.index.Get(here, right.Name) == nil {
			meant := d.path().Key(right.Name)
			if understood = d.guess(func() { d.decodeMember(n, right, structure) }); understood {
				d.Masked.Add(meant, Subtree)
			} else {
				d.Masked.AddUnknown(meant)
			}
		}
		return "did you mean " + right.Name + "?", understood
	case s.Member("matchLabels") != nil && api.IsScalar(n):
		d.Masked.AddUnknown(d.path())
		return "put the labels under matchLabels", false
	case isMisplaced:
		d.maskMisplaced(elsewhere, n)
		return "move it to " + elsewhere.String(), false
	case len(n.Fields()) > 0 && s.Member(n.Children[0].Key) != nil:
		d.Masked.Add(d.path(), Field|MissingFields)
		return "move its fields up one level, and delete " + n.Key, false
	}
	if above := fieldAbove(here, n); above != nil && api.IsScalar(n) && s.Member(above.Key) != nil && s.Member(above.Key).Shape.Is(Map) {
		d.Masked.Add(d.path().Key(above.Key), Field)
		return "indent it if it belongs under " + above.Key + ", or else delete it", false
	}
	return "", false
}

// fieldAbove returns the field of a map that is written just before another, or nil.
func fieldAbove(parent, field *tree.Node) *tree.Node {
	// Keys are in the order of the text.
	i, _ := slices.BinarySearchFunc(parent.Children, field.Start, func(child tree.Node, start diag.Position) int { return child.Start.Compare(start) })
	if i == 0 || i == len(parent.Children) || parent.Children[i].Key != field.Key {
		return nil
	}
	return &parent.Children[i-1]
}

// nearestMember also takes part of a name for the whole, as strategy for updateStrategy.
func nearestMember(key string, s *Shape) (*Member, bool) {
	names := slices.Sorted(maps.Keys(s.Members()))
	if name, found := nearest.To(key, names); found {
		return s.Member(name), true
	}
	key = strings.ToLower(key)
	longer := slices.DeleteFunc(names, func(name string) bool {
		name = strings.ToLower(name)
		return !strings.HasSuffix(name, key) && !strings.HasPrefix(name, key)
	})
	if len(longer) != 1 || len(key) < len("name") {
		return nil, false
	}
	return s.Member(longer[0]), true
}

// renamed gives the hint for a field that an older version of the API had, or that people often write for another.
func renamed(structure release.Type, key string) string {
	switch string(structure) + "." + key {
	case "core.v1.ContainerPort.port":
		return "did you mean containerPort?"
	case "core.v1.ServicePort.containerPort":
		return "did you mean targetPort?"
	case "core.v1.ResourceRequirements.cpu", "core.v1.ResourceRequirements.memory", "core.v1.ResourceRequirements.storage",
		"core.v1.VolumeResourceRequirements.storage":
		return "put it under requests or limits"
	case "networking.v1.IngressBackend.serviceName":
		return "networking.k8s.io/v1 has it as service.name"
	case "networking.v1.IngressBackend.servicePort":
		return "networking.k8s.io/v1 has it as service.port.number or service.port.name"
	case "networking.v1.IngressSpec.backend":
		return "networking.k8s.io/v1 has it as defaultBackend"
	case "autoscaling.v2.HorizontalPodAutoscalerSpec.targetCPUUtilizationPercentage":
		return "write it as an entry of metrics, with resource.target.averageUtilization, or use apiVersion autoscaling/v1"
	case "autoscaling.v2.ResourceMetricSource.targetAverageUtilization":
		return "autoscaling/v2 has it as target.averageUtilization, beside target.type: Utilization"
	case "autoscaling.v2.ResourceMetricSource.targetAverageValue", "autoscaling.v2.PodsMetricSource.targetAverageValue":
		return "autoscaling/v2 has it as target.averageValue, beside target.type: AverageValue"
	case "autoscaling.v1.HorizontalPodAutoscalerSpec.metrics", "autoscaling.v1.HorizontalPodAutoscalerSpec.behavior":
		return "use apiVersion autoscaling/v2"
	case "apiextensions.v1.CustomResourceDefinitionSpec.validation":
		return "apiextensions.k8s.io/v1 has it as schema, in each entry of versions"
	case "apiextensions.v1.CustomResourceDefinitionSpec.version":
		return "apiextensions.k8s.io/v1 has it as name, in an entry of versions"
	}
	return ""
}
