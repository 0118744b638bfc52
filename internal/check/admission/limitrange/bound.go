package limitrange

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/knvet/knvet/internal/read/manifest"
)

// checkBounds hands the plugin one bound at a time, since its errors name no field.
// It keeps the first breach of each resource.
func checkBounds(
	ranges []*corev1.LimitRange, kind corev1.LimitType, resources manifest.Field, validate func(*corev1.LimitRange) error,
) []breach {
	var breaches []breach
	broken := map[corev1.ResourceName]bool{}
	for _, limitRange := range ranges {
		for _, b := range boundsOf(limitRange, kind) {
			err := validate(&corev1.LimitRange{Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{b.item}}})
			if err == nil || broken[b.resource] {
				continue
			}
			broken[b.resource] = true
			cause, side := strings.Replace(err.Error(), ".  No ", ", but no ", 1), "limit"
			if strings.Contains(cause, "but request") || strings.Contains(cause, "no request") {
				side = "request"
			}
			breaches = append(breaches, breach{
				limitRange: limitRange.Name,
				path:       resources.Path.Key(side+"s", string(b.resource)),
				cause:      cause,
				help:       b.help(side),
			})
		}
	}
	return breaches
}

// bound is one minimum, maximum or ratio.
type bound struct {
	resource corev1.ResourceName
	item     corev1.LimitRangeItem
}

func boundsOf(limitRange *corev1.LimitRange, kind corev1.LimitType) []bound {
	var bounds []bound
	for _, item := range limitRange.Spec.Limits {
		if item.Type != kind {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(item.Min)) {
			bounds = append(bounds, bound{name, corev1.LimitRangeItem{Type: kind, Min: corev1.ResourceList{name: item.Min[name]}}})
		}
		for _, name := range slices.Sorted(maps.Keys(item.Max)) {
			bounds = append(bounds, bound{name, corev1.LimitRangeItem{Type: kind, Max: corev1.ResourceList{name: item.Max[name]}}})
		}
		for _, name := range slices.Sorted(maps.Keys(item.MaxLimitRequestRatio)) {
			bounds = append(bounds, bound{name, corev1.LimitRangeItem{Type: kind, MaxLimitRequestRatio: corev1.ResourceList{name: item.MaxLimitRequestRatio[name]}}})
		}
	}
	return bounds
}

func (b bound) help(side string) string {
	if least, isMin := b.item.Min[b.resource]; isMin {
		return fmt.Sprintf("set a %s %s of at least %s", b.resource, side, &least)
	}
	if most, isMax := b.item.Max[b.resource]; isMax {
		return fmt.Sprintf("set a %s %s of at most %s", b.resource, side, &most)
	}
	ratio := b.item.MaxLimitRequestRatio[b.resource]
	return fmt.Sprintf("set a %s request, and a limit of at most %g times that", b.resource, ratio.AsApproximateFloat64())
}
