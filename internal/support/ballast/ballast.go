// Package ballast tunes the garbage collector for a short run. Only the program
// imports it, so that those who import fn keep their own settings.
//
// It imports nothing, and so is initialised before the Kubernetes libraries,
// whose own initialisation would otherwise run several collections.
package ballast

// Ballast counts as live heap, so that the collector does not run during start-up.
// It is never touched, and so takes no memory.
var Ballast = make([]byte, 14<<20)
