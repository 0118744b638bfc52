package decode

import (
	"slices"

	"github.com/knvet/knvet/internal/diag"
)

// Mask records where validation did not see what the manifest says, or means.
// Its errors there only follow from a fault that is already reported.
type Mask struct {
	scopes map[string]Scope
	// nearUnknown holds the keys near values that could not be guessed, for checks across fields.
	nearUnknown map[string]bool
}

// Scope says which errors at a path are masked.
type Scope uint8

const (
	// Subtree covers a field and all inside it.
	Subtree Scope = 1 << iota
	// Field covers an error about the field as a whole.
	Field
	// MissingFields covers what the manifest lacks inside the field.
	MissingFields
)

// Add masks errors at a path.
func (m *Mask) Add(path diag.Path, scope Scope) {
	if m.scopes == nil {
		m.scopes, m.nearUnknown = map[string]Scope{}, map[string]bool{}
	}
	m.scopes[path.String()] |= scope
}

// AddUnknown records that validation saw nothing like the value at a path.
func (m *Mask) AddUnknown(path diag.Path) {
	m.Add(path, Subtree)
	if len(path) > 1 {
		m.Add(path[:len(path)-1], Field)
	}
	for _, step := range path[max(len(path)-3, 0):] {
		m.nearUnknown[step.Key] = true
	}
}

// NearUnknown reports whether one of the keys is among the last three on the way to an unknown value.
func (m *Mask) NearUnknown(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return m.nearUnknown[key] })
}

// IsEmpty reports whether nothing is masked.
func (m *Mask) IsEmpty() bool { return m.scopes == nil }

// Covers reports whether an error at a path, which the manifest has or lacks, is masked.
func (m *Mask) Covers(path diag.Path, present bool) bool {
	if m.IsEmpty() {
		return false
	}
	wanted := Subtree | Field
	for length := len(path); length >= 0; length-- {
		if m.scopes[path[:length].String()]&wanted != 0 {
			return true
		}
		if wanted = Subtree; !present {
			wanted |= MissingFields
		}
	}
	return false
}
