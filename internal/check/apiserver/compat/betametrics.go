package compat

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/read/tree"
)

// betaSource says what a metric's source needs in autoscaling/v2beta1: each name, and exactly one target.
type betaSource struct{ names, targets []string }

var betaSources = map[string]betaSource{
	"resource": {[]string{"name"}, []string{"targetAverageUtilization", "targetAverageValue"}},
	"pods":     {[]string{"metricName"}, []string{"targetAverageValue"}},
	"external": {[]string{"metricName"}, []string{"targetValue", "targetAverageValue"}},
	// The server reads a missing targetValue as zero, and refuses that even beside an averageValue.
	"object": {[]string{"metricName", "target.kind", "target.name"}, []string{"targetValue"}},
}

// betaMetricErrors checks the metrics of autoscaling/v2beta1, which no later version spells alike.
// An error about a whole source, or a gap in it, would pass for one about the newer spelling, so it is filed under the entry.
func betaMetricErrors(d *decode.Decoder) (errs field.ErrorList) {
	if d.GVK.Group != "autoscaling" || d.GVK.Version != "v2beta1" {
		return nil
	}
	for i, metric := range d.Object.Get("spec", "metrics").Items() {
		entry := field.NewPath("spec", "metrics").Index(i)
		misread := slices.ContainsFunc(d.Faults, func(r api.Fault) bool { return r.Undecodable() && strings.HasPrefix(r.Path.String(), entry.String()) })
		for _, node := range metric.Fields() {
			source, known := betaSources[node.Key]
			if !known || node.Kind() != tree.Map {
				continue
			}
			if chosen := strings.ToLower(metric.Get("type").Str()); chosen != node.Key && metric.Get(chosen).IsSet() {
				errs = append(errs, field.Forbidden(entry, "may not set both "+chosen+" and "+node.Key))
				continue
			}
			errs = append(errs, source.badValues(&node, entry.Child(node.Key))...)
			if gaps := source.gaps(&node); len(gaps) > 0 && !misread {
				errs = append(errs, field.Required(entry, "must have "+strings.Join(gaps, " and ")+" under "+node.Key))
			}
		}
	}
	return errs
}

func (s betaSource) gaps(source *tree.Node) []string {
	gaps := slices.DeleteFunc(slices.Clone(s.names), func(name string) bool { return source.Get(strings.Split(name, ".")...).Str() != "" })
	if len(s.givenTargets(source)) == 0 {
		gaps = append(gaps, strings.Join(s.targets, " or "))
	}
	return gaps
}

func (s betaSource) givenTargets(source *tree.Node) []string {
	return slices.DeleteFunc(slices.Clone(s.targets), func(key string) bool { return !source.Get(key).IsSet() })
}

func (s betaSource) badValues(source *tree.Node, path *field.Path) (errs field.ErrorList) {
	for _, name := range s.names {
		value := source.Get(strings.Split(name, ".")...).Str()
		// A resource may be called example.com/gpu.
		if reasons := content.IsPathSegmentName(value); len(reasons) > 0 && source.Key != "resource" {
			errs = append(errs, field.Invalid(path.Child(name), value, reasons[0]))
		}
	}
	given := s.givenTargets(source)
	if len(given) > 1 {
		errs = append(errs, field.Forbidden(path.Child(given[0]), "may not be set together with "+given[1]))
	}
	for _, key := range append(given, "averageValue") {
		target := source.Get(key)
		quantity, err := decode.ParseQuantity(target)
		wrapped := key == "targetAverageUtilization" && target.Kind() == tree.Int && int32(target.Int()) <= 0
		if wrapped || target.IsSet() && err == nil && quantity.Sign() <= 0 {
			errs = append(errs, field.Invalid(path.Child(key), target.Text, "must be greater than 0"))
		}
	}
	return errs
}
