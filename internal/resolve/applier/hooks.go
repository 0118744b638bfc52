package applier

import (
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
)

// Hooks holds the values that an applier knows, for each annotation that marks a hook.
type Hooks map[string][]string

// Unknown returns a value of an object's hook annotations, if the applier knows none of them.
func (h Hooks) Unknown(o *manifest.Object, anyCase bool) (key, value string, found bool) {
	for _, annotation := range o.Annotations.Fields() {
		values := h[annotation.Key]
		if values == nil {
			continue
		}
		for _, item := range ListIn(o, annotation.Key) {
			if slices.Contains(values, item) || anyCase && slices.Contains(values, strings.ToLower(item)) {
				return "", "", false
			}
			key, value, found = annotation.Key, item, true
		}
	}
	return key, value, found
}

// HelmKeep marks an object that outlives its release.
var HelmKeep = Annotation{"helm.sh/resource-policy", "keep"}

// HookWeight returns the weight of one of Helm's hooks.
func HookWeight(o *manifest.Object) int {
	text, _ := o.Annotation("helm.sh/hook-weight")
	weight, _ := strconv.Atoi(text)
	return weight
}

// ListIn returns the items of an annotation that is a list with commas.
func ListIn(o *manifest.Object, key string) (items []string) {
	text, _ := o.Annotation(key)
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
