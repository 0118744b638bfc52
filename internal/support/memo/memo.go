// Package memo computes values once, for any number of goroutines.
package memo

import "sync"

// Map holds the values that have been computed. The zero value is ready for use.
type Map[K comparable, V any] struct{ values sync.Map }

// Get returns the value of a key. The first call computes it, and the others wait for that.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	value, found := m.values.Load(key)
	if !found {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}

// Results is a Map for values whose computing may fail.
type Results[K comparable, V any] struct{ results Map[K, result[V]] }

type result[V any] struct {
	value V
	err   error
}

// Get is that of Map. It remembers an error too.
func (m *Results[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	r := m.results.Get(key, func() (r result[V]) {
		r.value, r.err = compute()
		return r
	})
	return r.value, r.err
}

// Scope holds a Map for each pair of types, for as long as some work lasts. The zero value is ready for use.
type Scope struct{ maps Map[any, any] }

// In returns the scope's Map of two types, of which one should be the caller's own. A nil scope keeps nothing.
func In[K comparable, V any](scope *Scope) *Map[K, V] {
	if scope == nil {
		return &Map[K, V]{}
	}
	var types *Map[K, V]
	found, _ := scope.maps.Get(types, func() any { return &Map[K, V]{} }).(*Map[K, V])
	return found
}
