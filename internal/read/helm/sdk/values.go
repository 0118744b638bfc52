package sdk

import (
	"encoding/json"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
)

// Merge lays one map of values over another, as Helm does with two values files. It changes neither.
func Merge(weaker, stronger map[string]any) map[string]any { return loader.MergeMaps(weaker, stronger) }

// Over returns the values with the layer over them. It may change them. Its error may quote the layer's text.
func (l Layer) Over(values map[string]any) (map[string]any, error) {
	switch l.Form {
	case Set:
		return values, strvals.ParseInto(l.Name+"="+l.Text, values)
	case SetString:
		return values, strvals.ParseIntoString(l.Name+"="+l.Text, values)
	case SetFile:
		return values, strvals.ParseIntoFile(l.Name+"=file", values, func([]rune) (any, error) { return l.Text, nil })
	default:
		var layer map[string]any
		err := json.Unmarshal([]byte(l.Text), &layer)
		return Merge(values, layer), err
	}
}

func mergeLayers(layers []Layer) (values map[string]any, _ *Fault) {
	values = map[string]any{}
	for _, layer := range layers {
		var err error
		if values, err = layer.Over(values); err != nil {
			return nil, &Fault{Cause: BadValues, Words: layer.Name + " cannot be set, as a value on its way has another type"}
		}
	}
	return values, nil
}

// valueAt follows keys through maps. It returns nil for a value that is absent.
func valueAt(values map[string]any, keys []string) any {
	var value any = values
	for _, key := range keys {
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	return value
}

// walkValues visits each value below a map or a list. An item has the keys of its list.
func walkValues(value any, keys []string, visit func(keys []string, value any)) {
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			below := append(slices.Clip(keys), key)
			visit(below, child)
			walkValues(child, below, visit)
		}
	case []any:
		for _, item := range value {
			visit(keys, item)
			walkValues(item, keys, visit)
		}
	}
}
