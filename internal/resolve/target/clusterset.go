package target

import (
	"bytes"
	"iter"
	"math/bits"
)

// ClusterSet is a set of indexes into Target.Clusters, one bit each. Carrying
// a set on each object lets a rule run once, however many clusters there are.
// The empty set is "", and sets can be compared and used as keys.
type ClusterSet string

// ClusterSetOf returns the set of the given clusters.
func ClusterSetOf(indexes ...int) ClusterSet {
	var set []byte
	for _, i := range indexes {
		set = append(set, make([]byte, max(i/8+1-len(set), 0))...)
		set[i/8] |= 1 << (i % 8)
	}
	return ClusterSet(set)
}

// And returns the clusters in both sets.
func (s ClusterSet) And(other ClusterSet) ClusterSet {
	if s == other {
		return s
	}
	return s.combine(other, func(a, b byte) byte { return a & b })
}

// Or returns the clusters in either set.
func (s ClusterSet) Or(other ClusterSet) ClusterSet {
	if s == other || s == "" {
		return other
	}
	return s.combine(other, func(a, b byte) byte { return a | b })
}

// Without returns the clusters that other lacks.
func (s ClusterSet) Without(other ClusterSet) ClusterSet {
	return s.combine(other, func(a, b byte) byte { return a &^ b })
}

func (s ClusterSet) combine(other ClusterSet, op func(a, b byte) byte) ClusterSet {
	result := make([]byte, max(len(s), len(other)))
	for i := range result {
		result[i] = op(s.byteAt(i), other.byteAt(i))
	}
	return ClusterSet(bytes.TrimRight(result, "\x00"))
}

func (s ClusterSet) byteAt(i int) byte {
	if i >= len(s) {
		return 0
	}
	return s[i]
}

// Indexes yields the members in order.
func (s ClusterSet) Indexes() iter.Seq[int] {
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
