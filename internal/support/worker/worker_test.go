//go:build unix

package worker

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/support/child"
)

const overflowVariable = "KNVET_TEST_OVERFLOW"

func recurse() int { return recurse() + 1 } //nolint:staticcheck // It is meant to overflow.

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == Argument {
		if os.Getenv(overflowVariable) != "" {
			debug.SetMaxStack(1 << 20)
			os.Exit(recurse())
		}
		Serve()
	}
	os.Exit(m.Run())
}

// counting adds each answer to a sum that its worker keeps. If the request is true, it then never ends.
var counting = Define("counting", func() Handler[bool, string, int, int] {
	sum := 0
	return func(endless bool, ask func(string) int) int {
		sum += ask("how many")
		for held := make([]byte, 4<<20); endless; {
			time.Sleep(time.Millisecond)
			held[0]++
		}
		return sum
	}
})

const sound, endless = false, true

var ample = child.Limits{Time: 10 * time.Minute, Memory: 2 << 30}

func build(ctx context.Context, pool *Pool, request bool, limits child.Limits) (int, error) {
	return counting.Run(ctx, pool, limits, request, func(question string) int { return len(question) })
}

func assertBuilds(t *testing.T, pool *Pool) {
	t.Helper()
	sum, err := build(t.Context(), pool, sound, ample)
	require.NoError(t, err)
	require.Positive(t, sum)
}

func TestOnlyAWorkerKeepsItsHandler(t *testing.T) {
	pool := NewPool()
	defer pool.Close()
	for pool, want := range map[*Pool]int{pool: 16, nil: 8} {
		assertBuilds(t, pool)
		sum, err := build(t.Context(), pool, sound, ample)
		require.NoError(t, err)
		assert.Equal(t, want, sum)
	}
}

func assertGone(t *testing.T, pid int) {
	t.Helper()
	assert.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
}

func TestAWorkerServesManyBuildsAndEndsWithItsPool(t *testing.T) {
	pool := NewPool()
	assertBuilds(t, pool)
	first := pool.idle[0].Pid()
	assertBuilds(t, pool)
	require.Len(t, pool.idle, 1)
	assert.Equal(t, first, pool.idle[0].Pid())

	pool.Close()
	assertGone(t, first)
	_, err := build(t.Context(), pool, sound, ample)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestPastALimitOnlyThatBuildEnds(t *testing.T) {
	for want, limits := range map[string]child.Limits{
		"did not end within the build-timeout of 100ms": {Time: 100 * time.Millisecond, Memory: ample.Memory},
		"needs more than the limit of 1 MiB of memory":  {Time: ample.Time, Memory: 1 << 20},
	} {
		t.Run(want, func(t *testing.T) {
			pool := NewPool()
			defer pool.Close()
			_, err := build(t.Context(), pool, endless, limits)
			_, pastLimit := errors.AsType[*child.LimitError](err)
			assert.True(t, pastLimit)
			require.EqualError(t, err, want)
			assertBuilds(t, pool)
		})
	}
}

func TestCancellingEndsTheWorker(t *testing.T) {
	pool := NewPool()
	defer pool.Close()
	assertBuilds(t, pool)
	pid := pool.idle[0].Pid()
	ctx, cancel := context.WithCancel(t.Context())
	_, err := counting.Run(ctx, pool, ample, endless, calling(cancel))
	require.ErrorIs(t, err, context.Canceled)
	assertGone(t, pid)
}

// calling returns an answer that calls a function once a job is under way.
func calling(act func()) func(string) int {
	return func(string) int {
		act()
		return 0
	}
}

func TestAWorkerThatDiesIsReplaced(t *testing.T) {
	pool := NewPool()
	defer pool.Close()
	assertBuilds(t, pool)
	pid := pool.idle[0].Pid()
	kill := calling(func() { _ = syscall.Kill(pid, syscall.SIGKILL) })
	_, err := counting.Run(t.Context(), pool, ample, endless, kill)
	assert.Equal(t, CrashError("ended with signal: killed"), err)
	assertBuilds(t, pool)
}

func TestAStackOverflowIsNamed(t *testing.T) {
	t.Setenv(overflowVariable, "1")
	pool := NewPool()
	defer pool.Close()
	_, err := build(t.Context(), pool, sound, ample)
	assert.Equal(t, CrashError("overflows its stack"), err)
}

func TestAPreparedWorkerTakesTheNextJob(t *testing.T) {
	pool := NewPool()
	defer pool.Close()
	pool.Prepare()
	pool.Prepare()
	require.Len(t, pool.live, 1)
	prepared := pool.idle[0].Pid()
	assertBuilds(t, pool)
	assert.Equal(t, prepared, pool.idle[0].Pid())
}
