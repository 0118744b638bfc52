// Package collector paces the garbage collector for a run that makes much garbage and keeps little.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// smallHeap is the size up to which time matters more than memory.
const smallHeap = 64 << 20

// Pace lets a small heap triple between collections, and a large one grow by half.
// The ballast's bytes do not count. It does nothing if the user has set GOGC.
func Pace(ballast int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	// The cleanup of a new piece of garbage runs after the next collection.
	runtime.AddCleanup(new(*byte), func(ballast int) {
		marked := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(marked)
		debug.SetGCPercent(percent(int64(marked[0].Value.Uint64()), int64(ballast)))
		Pace(ballast)
	}, ballast)
}

// percent is the growth to allow a heap of which so many bytes were marked, the ballast among them.
func percent(marked, ballast int64) int {
	live := marked - ballast
	goal := max(min(3*live, smallHeap), live*3/2)
	return int(max(100*(goal-live)/marked, 10))
}
