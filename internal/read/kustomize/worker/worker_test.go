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

	"github.com/knvet/knvet/internal/read/kustomize"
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

// everyFile gives the same content for each path.
type everyFile string

func (content everyFile) Open(paths []string, _ bool) []kustomize.File {
	files := make([]kustomize.File, len(paths))
	for i, path := range paths {
		files[i] = kustomize.File{FileInfo: kustomize.FileInfo{Real: path}, Data: []byte(content)}
	}
	return files
}

const (
	pod   = everyFile("{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a}]}}")
	sound = "resources: [pod.yaml]\n"
	// endless adds an item that never matches, and looks again.
	endless = sound + `replacements:
- source: {kind: Pod}
  targets: [{select: {kind: Pod}, fieldPaths: ["spec.containers.[name=^x$].image"], options: {create: true}}]`
)

var ample = child.Limits{Time: 10 * time.Minute, Memory: 2 << 30}

func build(ctx context.Context, pool *Pool, top string, limits child.Limits) (*kustomize.Result, error) {
	return pool.Build(ctx, kustomize.Request{Dir: "/app", Top: []byte(top)}, pod, limits)
}

func assertBuilds(t *testing.T, pool *Pool) {
	t.Helper()
	result, err := build(t.Context(), pool, sound, ample)
	require.NoError(t, err)
	require.Len(t, result.Objects, 1)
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
	_, err := pool.Build(ctx, kustomize.Request{Dir: "/app", Top: []byte(endless)}, cancelling(cancel), ample)
	require.ErrorIs(t, err, context.Canceled)
	assertGone(t, pid)
}

// cancelling calls its function once a build is under way.
type cancelling func()

func (cancel cancelling) Open(paths []string, withData bool) []kustomize.File {
	cancel()
	return pod.Open(paths, withData)
}

func TestAWorkerThatDiesIsReplaced(t *testing.T) {
	pool := NewPool()
	defer pool.Close()
	assertBuilds(t, pool)
	pid := pool.idle[0].Pid()
	_, err := pool.Build(t.Context(), kustomize.Request{Dir: "/app", Top: []byte(endless)}, cancelling(func() { _ = syscall.Kill(pid, syscall.SIGKILL) }), ample)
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
