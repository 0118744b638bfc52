package worker

import (
	"encoding/gob"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// Argument is the only one of a worker process.
const Argument = "--worker"

const (
	// maxStack is far more than the deepest document needs, and far less than Go's gigabyte.
	maxStack = 64 << 20
	// gcPercent is high since a job leaves little behind: a collection would mostly mark the same cache again.
	gcPercent = 200
	// exitSwollen is the status of a worker that passed its limit of memory.
	exitSwollen = 3
)

// Serve is the whole life of a worker process, which ends as soon as its stdin does.
func Serve() {
	orders, feed := io.Pipe()
	parent := &pipes{from: gob.NewDecoder(orders), to: gob.NewEncoder(os.Stdout)}
	// Nothing that a library prints may get among the reports.
	os.Stdout = os.Stderr
	debug.SetMaxStack(maxStack)
	debug.SetGCPercent(gcPercent)
	go func() {
		// Reading ahead shows the end of stdin also in the middle of a job.
		_, _ = io.Copy(feed, os.Stdin)
		os.Exit(0)
	}()
	var watching sync.Once
	servers := map[string]func(){}
	for {
		var next order
		parent.decode(&next)
		watching.Do(func() { go limitMemory(next.Memory) })
		if servers[next.Job] == nil {
			servers[next.Job] = jobs[next.Job](parent)
		}
		servers[next.Job]()
	}
}

// pipes connect a worker to its parent. If either fails, the worker has nothing left to do.
type pipes struct {
	from *gob.Decoder
	to   *gob.Encoder
}

func (p *pipes) send(report any) {
	if p.to.Encode(report) != nil {
		os.Exit(1)
	}
}

func (p *pipes) decode(into any) {
	if p.from.Decode(into) != nil {
		os.Exit(1)
	}
}

func receive[T any](parent *pipes) T {
	var m message[T]
	parent.decode(&m)
	return m.Value
}

// limitMemory works on every system, also where the parent cannot see what a process holds.
func limitMemory(limit int64) {
	debug.SetMemoryLimit(limit * 3 / 4)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(100 * time.Millisecond) {
		metrics.Read(heap)
		if heap[0].Value.Uint64() > uint64(limit) {
			os.Exit(exitSwollen)
		}
	}
}
