//go:build unix

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// cost is what one run took.
type cost struct {
	wall, cpu time.Duration
	// peak is the most bytes that one of its processes held.
	peak int64
}

// compare runs the two sides in turn, and prints a row for the pair with the median share.
func compare(name string, objects int, knvet func() *exec.Cmd, peer func() error) error {
	measured := make([][2]cost, max(*pairs, 1))
	for i := range measured {
		var ourErr, peerErr error
		if err := emptyCache(); err != nil {
			return err
		}
		cmd := knvet()
		measured[i][0], ourErr = measure(func() error { return withFindings(cmd.Run()) })
		measured[i][1], peerErr = measure(peer)
		if err := cmp.Or(ourErr, peerErr); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if measured[i][0].peak = int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss); runtime.GOOS != "darwin" { //nolint:unconvert // It is narrower on some systems.
			measured[i][0].peak <<= 10
		}
	}
	share := func(pair [2]cost) float64 { return pair[0].wall.Seconds() / pair[1].wall.Seconds() }
	slices.SortFunc(measured, func(a, b [2]cost) int { return cmp.Compare(share(a), share(b)) })
	median := measured[len(measured)/2]
	ours, theirs := median[0], median[1]
	fmt.Printf("| %s | %d | %.2f s | %.2f s | %.2f | %.2f | %d MiB |\n",
		name, objects, ours.wall.Seconds(), theirs.wall.Seconds(), share(median), ours.cpu.Seconds()/theirs.cpu.Seconds(), ours.peak>>20)
	return nil
}

func measure(work func() error) (cost, error) {
	start, before := time.Now(), childrenCPU()
	err := work()
	return cost{wall: time.Since(start), cpu: childrenCPU() - before}, err
}

func childrenCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// withFindings passes the status 1, by which both validators say that they found faults.
func withFindings(err error) error {
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && exit.ExitCode() == 1 {
		return nil
	}
	return err
}
