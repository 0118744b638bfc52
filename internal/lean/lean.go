// Package lean tunes the garbage collector for a short run. Only the program
// imports it, so that those who import fn keep their own settings.
//
// It imports next to nothing, and so is initialised before the Kubernetes
// libraries, whose own initialisation would otherwise run several collections.
package lean

import (
	"os"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
