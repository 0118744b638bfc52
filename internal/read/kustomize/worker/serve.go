// Package worker runs kustomize builds in processes of the same program, so that they run
// in parallel, and one that hangs, swells or overflows its stack can be ended alone.
package worker

import (
	"encoding/gob"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/knvet/knvet/internal/read/kustomize"
)

// Argument is the only one of a worker process.
const Argument = "--kustomize-worker"

// order is a message to a worker: a build to start, or the files that it asked for.
type order struct {
	Build *kustomize.Request
	// Memory is the most that the build may take.
	Memory int64
	Files  []kustomize.File
}

// report is a message from a worker: the result of its build, or a question about files.
type report struct {
	Result   *kustomize.Result
	Paths    []string
	WithData bool
}

const (
	// maxStack is far more than the deepest document needs, and far less than Go's gigabyte.
	maxStack = 64 << 20
	// gcPercent is high since a build leaves little behind: most of a collection would mark the same schema again.
	gcPercent = 200
	// exitSwollen is the status of a worker that passed its limit of memory.
	exitSwollen = 3
)

// Serve is the whole life of a worker process, which ends as soon as its stdin does.
func Serve() {
	// Nothing that a library prints may get among the reports.
	s := server{reports: gob.NewEncoder(os.Stdout), orders: make(chan order)}
	os.Stdout = os.Stderr
	debug.SetMaxStack(maxStack)
	debug.SetGCPercent(gcPercent)
	go s.listen()
	first := <-s.orders
	go limitMemory(first.Memory)
	builder := kustomize.NewBuilder()
	for next := first; ; next = <-s.orders {
		s.send(report{Result: builder.Build(*next.Build, s)})
	}
}

type server struct {
	orders  chan order
	reports *gob.Encoder
}

func (s server) listen() {
	for decoder := gob.NewDecoder(os.Stdin); ; {
		var next order
		if decoder.Decode(&next) != nil {
			os.Exit(0)
		}
		s.orders <- next
	}
}

func (s server) send(r report) {
	if s.reports.Encode(r) != nil {
		os.Exit(1)
	}
}

// Open implements kustomize.Files.
func (s server) Open(paths []string, withData bool) []kustomize.File {
	s.send(report{Paths: paths, WithData: withData})
	return (<-s.orders).Files
}

// limitMemory works on every system, also where the parent cannot see what a process holds.
func limitMemory(limit int64) {
	debug.SetMemoryLimit(limit * 3 / 4)
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(100 * time.Millisecond) {
		if metrics.Read(heap); heap[0].Value.Uint64() > uint64(limit) {
			os.Exit(exitSwollen)
		}
	}
}
