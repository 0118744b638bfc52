package variable

import (
	"maps"
	"slices"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/support/budget"
)

// A policy's budget is spent anew for each object, so a step costs more here than in an evaluation that runs once.
const (
	stepCost = 16 * budget.Step
	itemCost = 16 * budget.ItemSize
)

// meter pays for an evaluation, and notes the first unknown thing that it reads.
type meter struct {
	budget  *budget.Budget
	unknown string
}

// note reports whether the evaluation can go on.
func (m *meter) note(unknown string) bool {
	if m.unknown == "" {
		m.unknown = unknown
	}
	return m.unknown == ""
}

func (m *meter) spend(work float64) bool {
	if m.budget.Spend(work) != nil {
		return m.note(TooCostly)
	}
	return m.unknown == ""
}

// measure reads a value whole, and returns about the length of its text. It pays as it goes, since a list
// may hold another many times over.
func (m *meter) measure(value any) (size float64) {
	if !m.note(plugin.UnknownIn(value)) || !m.spend(itemCost) {
		return 0
	}
	switch value := value.(type) {
	case string:
		size = float64(len(value))
		m.spend(size)
	case []any:
		for _, item := range value {
			size += m.measure(item)
		}
	case map[string]any:
		for _, key := range sortedKeys(value) {
			size += m.measure(key) + m.measure(value[key])
		}
	}
	return size + budget.ItemSize
}

func length(value any) float64 {
	switch value := value.(type) {
	case string:
		return float64(len(value))
	case []any:
		return float64(len(value))
	case map[string]any:
		return float64(len(value))
	}
	return 0
}

func sortedKeys(fields map[string]any) []string { return slices.Sorted(maps.Keys(fields)) }

// FromContent returns a copy of a value in which every number is a float64.
func FromContent(value any) any {
	switch value := value.(type) {
	case int64:
		return float64(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = FromContent(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = FromContent(field)
		}
		return fields
	}
	return value
}
