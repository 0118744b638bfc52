package target

// Shared is a value that is built once for each cluster and key, so that the cost of checking a cluster's
// syncs does not grow with the square of their number. Declare one as a variable of a package.
type Shared[K comparable, V any] struct {
	// A type of size zero would let two variables have one address.
	_ byte
}

type sharedKey[K comparable, V any] struct {
	of  *Shared[K, V]
	key K
}

// Get returns the cluster's value for a key. The first call builds it, and the others wait for that.
func (s *Shared[K, V]) Get(c *Cluster, key K, build func() V) V {
	value, _ := c.shared.Get(sharedKey[K, V]{s, key}, func() any { return build() }).(V)
	return value
}

// PerCluster returns a function that calls build once for each cluster.
func PerCluster[V any](build func(*Cluster) V) func(*Cluster) V {
	shared := &Shared[struct{}, V]{}
	return func(c *Cluster) V {
		return shared.Get(c, struct{}{}, func() V { return build(c) })
	}
}
