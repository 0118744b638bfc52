// Package clusterset tells which of the clusters that a Config Sync source names get an object.
package clusterset

import (
	"bytes"
	"iter"
	"math/bits"
)

// Set is a set of indexes into Sync.Clusters, one bit each. Carrying
// a set on each object lets a rule run once, however many clusters there are.
// The empty set is "", and sets can be compared and used as keys.
type Set string

// Of returns the set of the given clusters.
func Of(indexes ...int) Set {
	var set []byte
	for _, i := range indexes {
		set = append(set, make([]byte, max(i/8+1-len(set), 0))...)
		set[i/8] |= 1 << (i % 8)
	}
	return Set(set)
}

// And returns the clusters in both sets.
func (s Set) And(other Set) Set {
	if s == other {
		return s
	}
	return s.combine(other, func(a, b byte) byte { return a & b })
}

// Or returns the clusters in either set.
func (s Set) Or(other Set) Set {
	if s == other || s == "" {
		return other
	}
	return s.combine(other, func(a, b byte) byte { return a | b })
}

// Without returns the clusters that other lacks.
func (s Set) Without(other Set) Set {
	return s.combine(other, func(a, b byte) byte { return a &^ b })
}

func (s Set) combine(other Set, op func(a, b byte) byte) Set {
	result := make([]byte, max(len(s), len(other)))
	for i := range result {
		result[i] = op(s.byteAt(i), other.byteAt(i))
	}
	return Set(bytes.TrimRight(result, "\x00"))
}

func (s Set) byteAt(i int) byte {
	if i >= len(s) {
		return 0
	}
	return s[i]
}

// Has reports whether a cluster is in the set.
func (s Set) Has(i int) bool { return s.byteAt(i/8)&(1<<(i%8)) != 0 }

// Indexes yields the members in order.
func (s Set) Indexes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range len(s) {
			for b := s[i]; b != 0; b &= b - 1 {
				if !yield(i*8 + bits.TrailingZeros8(b)) {
					return
				}
			}
		}
	}
}
