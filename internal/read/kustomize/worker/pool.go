package worker

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"

	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/support/child"
)

// maxWorkers bounds the memory of a run on a large machine, since each worker has its own cache.
const maxWorkers = 16

// Pool starts workers as builds need them, and keeps them for the next. The
// program's main function must call Serve when it is given Argument.
type Pool struct {
	// slots holds a token for each build that is running.
	slots chan struct{}

	mutex  sync.Mutex
	idle   []*process
	live   map[*process]bool
	closed bool
}

// NewPool returns a pool that has started no process yet.
func NewPool() *Pool {
	return &Pool{slots: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxWorkers)), live: map[*process]bool{}}
}

// CrashError says that a build ended its worker. It completes a sentence about the build.
type CrashError string

func (e CrashError) Error() string { return string(e) }

// Build runs a build in a worker. If that must be ended, the error is a
// *child.LimitError or that of ctx. If it ends by itself, a CrashError.
func (p *Pool) Build(ctx context.Context, request kustomize.Request, files kustomize.Files, limits child.Limits) (result *kustomize.Result, err error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	w, err := p.take()
	if err != nil {
		return nil, fmt.Errorf("starting a process for builds: %w", err)
	}
	err = w.Watch(ctx, limits, func() (err error) {
		if result, err = w.converse(order{Build: &request, Memory: limits.Memory}, files); err != nil {
			return w.whyEnded(limits)
		}
		return nil
	})
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case p.closed:
		return nil, context.Canceled
	case err != nil:
		delete(p.live, w)
		return nil, err
	}
	p.idle = append(p.idle, w)
	return result, nil
}

// Close ends every worker, and waits for that.
func (p *Pool) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var ending sync.WaitGroup
	for w := range p.live {
		ending.Go(w.Kill)
	}
	ending.Wait()
	p.idle, p.live, p.closed = nil, nil, true
}

func (p *Pool) take() (*process, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return nil, context.Canceled
	}
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	w, err := start()
	if err == nil {
		p.live[w] = true
	}
	return w, err
}

type process struct {
	*child.Process
	orders  *gob.Encoder
	reports *gob.Decoder
	// log is never shown: kustomize and its plugins print what a repository tells them to.
	log child.Log
}

func start() (*process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	w, cmd := &process{}, exec.Command(program, Argument)
	cmd.Args[0], cmd.Stderr = os.Args[0], &w.log
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	w.orders, w.reports = gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	w.Process, err = child.Start(cmd)
	return w, err
}

// converse starts a build, and answers the worker's questions until it is done.
func (w *process) converse(next order, files kustomize.Files) (*kustomize.Result, error) {
	for {
		var r report
		if err := w.orders.Encode(next); err != nil {
			return nil, err
		}
		if err := w.reports.Decode(&r); err != nil || r.Result != nil {
			return r.Result, err
		}
		next = order{Files: files.Open(r.Paths, r.WithData)}
	}
}

func (w *process) whyEnded(limits child.Limits) error {
	exit, failed := errors.AsType[*exec.ExitError](w.Wait())
	switch log := w.log.Bytes(); {
	case !failed:
		return CrashError("ended without a result")
	case exit.ExitCode() == exitSwollen, bytes.Contains(log, []byte("fatal error: out of memory")), bytes.Contains(log, []byte("runtime: out of memory")):
		return &child.LimitError{Memory: limits.Memory}
	case bytes.Contains(log, []byte("fatal error: stack overflow")):
		return CrashError("overflows its stack")
	default:
		return CrashError("ended with " + exit.Error())
	}
}
