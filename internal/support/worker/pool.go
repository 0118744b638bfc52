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

	"github.com/knvet/knvet/internal/support/child"
)

// maxWorkers bounds the memory of a run on a large machine, since each worker has its own cache.
const maxWorkers = 16

// Pool starts workers as jobs need them, and keeps them for the next. The
// program's main function must call Serve when it is given Argument.
type Pool struct {
	// slots holds a token for each job that is running.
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

// CrashError says that a job ended its worker. It completes a sentence about the job.
type CrashError string

func (e CrashError) Error() string { return string(e) }

// use has one conversation with a worker, within the limits.
func (p *Pool) use(ctx context.Context, limits child.Limits, converse func(*gob.Encoder, *gob.Decoder) error) error {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	w, err := p.take()
	if err != nil {
		return fmt.Errorf("starting a process for renders: %w", err)
	}
	err = w.Watch(ctx, limits, func() error {
		if converse(w.orders, w.reports) != nil {
			return w.whyEnded(limits)
		}
		return nil
	})
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case p.closed:
		return context.Canceled
	case err != nil:
		delete(p.live, w)
		return err
	}
	p.idle = append(p.idle, w)
	return nil
}

// Prepare starts a worker for a job that is likely to come, which then need not wait for that. p may be nil.
func (p *Pool) Prepare() {
	if p == nil {
		return
	}
	// If it cannot start, the job will say so.
	if w, err := p.take(); err == nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.idle = append(p.idle, w)
	}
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
	// log is never shown: libraries and plugins print what a repository tells them to.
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

func (w *process) whyEnded(limits child.Limits) error {
	exit, failed := errors.AsType[*exec.ExitError](w.Wait())
	log := w.log.Bytes()
	switch {
	case !failed:
		return CrashError("ended without a result")
	case exit.ExitCode() == exitSwollen,
		bytes.Contains(log, []byte("fatal error: out of memory")),
		bytes.Contains(log, []byte("runtime: out of memory")):
		return &child.LimitError{Memory: limits.Memory}
	case bytes.Contains(log, []byte("fatal error: stack overflow")):
		return CrashError("overflows its stack")
	default:
		return CrashError("ended with " + exit.Error())
	}
}
