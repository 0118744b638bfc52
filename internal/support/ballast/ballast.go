// Package ballast tunes the garbage collector for a short run. Only the program
// imports it, so that those who import fn keep their own settings.
//
// It imports nothing, and so is initialised before the Kubernetes libraries,
// whose own initialisation would otherwise run several collections.
package ballast

// Ballast counts as live heap, so that the collector runs seldom while the real
// heap is small. It is never touched, and so takes no memory. A higher GOGC
// would do the same, but would also multiply the heap of a large package.
var Ballast = make([]byte, 20<<20)
