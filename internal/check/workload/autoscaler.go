package workload

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Target is the target of one of an HPA's metrics.
type Target struct {
	// Path leads to its type.
	Path diag.Path
	// Source is the metric's field that holds it, such as resource or external.
	Source string
	// Needs is the field that goes with Type, and Has the one that is set instead.
	Type, Needs, Has string
}

// MismatchedTargets returns the targets of an HPA whose value is in the field of
// another type. One with no value at all is left out: the server refuses that.
func MismatchedTargets(hpa *tree.Node) []Target {
	fieldOfType := map[string]string{"Utilization": "averageUtilization", "AverageValue": "averageValue", "Value": "value"}
	var targets []Target
	for metric := range (manifest.Field{Node: hpa}).Each("spec", "metrics") {
		for _, source := range metric.Fields() {
			target := metric.Child(source.Key, "target")
			kind := target.Get("type").Str()
			needs, known := fieldOfType[kind]
			if !known || target.Get(needs).IsSet() {
				continue
			}
			for _, has := range []string{"averageUtilization", "averageValue", "value"} {
				if target.Get(has).IsSet() {
					targets = append(targets, Target{target.Path.Key("type"), source.Key, kind, needs, has})
					break
				}
			}
		}
	}
	return targets
}
