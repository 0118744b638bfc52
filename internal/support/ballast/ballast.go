// Package ballast tunes the garbage collector for a short run. Only the program
// imports it, so that those who import fn keep their own settings.
//
// It imports only the runtime, and so is initialised before the Kubernetes
// libraries, whose own initialisation would otherwise run several collections.
package ballast

import "runtime"

const size = 14 << 20

// ballast counts as live heap, so that the collector runs seldom while the real
// heap is small. It is never touched, and so takes no memory. A higher GOGC
// would do the same, but would also multiply the heap of a large package.
var ballast = make([]byte, size)

func init() { afterNextCollection(dropIfOutgrown) }

// dropIfOutgrown frees the ballast once the real heap is large, when it only lets more garbage pile up.
func dropIfOutgrown() {
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); stats.NextGC > uint64(4*len(ballast)) {
		ballast = nil
		return
	}
	afterNextCollection(dropIfOutgrown)
}

func afterNextCollection(call func()) {
	runtime.AddCleanup(new(*byte), func(call func()) { call() }, call)
}
