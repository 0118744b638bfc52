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
