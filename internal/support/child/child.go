// Package child runs other processes within limits of time and memory, and leaves none behind.
package child

import (
	"context"
	"fmt"
	"os/exec"
	"sync"
	"time"
)

// Limits bound one piece of a process's work.
type Limits struct {
	Time time.Duration
	// Memory is in bytes. Watch can hold a process to it only on Linux.
	Memory int64
}

// LimitError says that a process was ended for passing a limit. Only that limit is set.
type LimitError Limits

// Error completes a sentence about the work: "the build ...".
func (e *LimitError) Error() string {
	if e.Time > 0 {
		return fmt.Sprintf("did not end within the build-timeout of %s", e.Time)
	}
	return fmt.Sprintf("needs more than the limit of %d MiB of memory", e.Memory>>20)
}

// Process is a running program, with those that it starts.
type Process struct {
	cmd  *exec.Cmd
	wait func() error
}

// Start starts a command.
func Start(cmd *exec.Cmd) (*Process, error) {
	isolate(cmd)
	// What it leaves running may hold its output open.
	cmd.WaitDelay = time.Second
	live.Lock()
	defer live.Unlock()
	if live.closed {
		return nil, errClosed
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd}
	p.wait = sync.OnceValue(func() error {
		err := cmd.Wait()
		kill(cmd.Process)
		live.Lock()
		defer live.Unlock()
		delete(live.processes, p)
		return err
	})
	live.processes[p] = true
	return p, nil
}

// Pid returns the id of the process.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Wait waits for the program to end, and then ends what it started. It may be called again.
func (p *Process) Wait() error { return p.wait() }

// Kill ends the program and what it started, and waits for that.
func (p *Process) Kill() {
	kill(p.cmd.Process)
	_ = p.Wait()
}

// Watch calls work, which must return once the process has ended. It kills the
// process if ctx is done or a limit is passed first, and then returns that cause.
func (p *Process) Watch(ctx context.Context, limits Limits, work func() error) error {
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = work()
	}()
	deadline, poll := time.NewTimer(limits.Time), time.NewTicker(50*time.Millisecond)
	defer deadline.Stop()
	defer poll.Stop()
	var cause error
	for cause == nil {
		select {
		case <-done:
			return err
		case <-ctx.Done():
			cause = ctx.Err()
		case <-deadline.C:
			cause = &LimitError{Time: limits.Time}
		case <-poll.C:
			if resident(p.Pid()) > limits.Memory {
				cause = &LimitError{Memory: limits.Memory}
			}
		}
	}
	p.Kill()
	<-done
	return cause
}

// Log keeps the start of what a process writes to stderr. Read it once the process has ended.
type Log struct{ data []byte }

const logSize = 64 << 10

// Write implements io.Writer.
func (l *Log) Write(data []byte) (int, error) {
	l.data = append(l.data, data[:min(len(data), logSize-len(l.data))]...)
	return len(data), nil
}

// Bytes returns what was kept.
func (l *Log) Bytes() []byte { return l.data }
