package store

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type echo struct {
	Text      string
	Words     []string
	RanPlugin bool
}

func (e echo) IsTransient() bool { return e.RanPlugin }

var echoes = NewTable[string, echo]("echo")

// isStored gets the echo of a text, and reports whether that took no computing.
func isStored(t *testing.T, s *Store, text string) bool {
	t.Helper()
	stored := true
	got := echoes.Get(s, text, func() echo {
		stored = false
		return echo{Text: text}
	})
	assert.Equal(t, text, got.Text)
	return stored
}

func TestComputesEachRecipeOnce(t *testing.T) {
	s := New()
	assert.False(t, isStored(t, s, "not UTF-8: \xff"))
	assert.True(t, isStored(t, s, "not UTF-8: \xff"))
	assert.False(t, isStored(t, s, "another"))
	other := NewTable[string, echo]("other").Get(s, "another", func() echo { return echo{Text: "its own"} })
	assert.Equal(t, "its own", other.Text)
}

func TestANilStoreKeepsNothing(t *testing.T) {
	assert.False(t, isStored(t, nil, "a"))
	assert.False(t, isStored(t, nil, "a"))
}

func TestEachCallerGetsItsOwnCopy(t *testing.T) {
	s := New()
	for range 3 {
		got := echoes.Get(s, "a", func() echo { return echo{Words: []string{"a"}} })
		assert.Equal(t, []string{"a"}, got.Words)
		got.Words[0] = "changed"
	}
}

func TestCallersOfASharedTableGetOneResult(t *testing.T) {
	s, shared := New(), echoes.Shared()
	compute := func() echo { return echo{Words: []string{"a"}} }
	assert.Same(t, &shared.Get(s, "a", compute).Words[0], &shared.Get(s, "a", compute).Words[0])
}

func TestSumTellsAPartFromTheWhole(t *testing.T) {
	s, data := New(), make([]byte, 4096)
	for _, part := range [][]byte{data, data[:2048], data, nil} {
		assert.Equal(t, Sum(part), s.Sum(part))
	}
}

func TestATransientResultIsNotStored(t *testing.T) {
	s := New()
	echoes.Get(s, "a", func() echo { return echo{RanPlugin: true} })
	assert.False(t, isStored(t, s, "a"))
}

func TestGoroutinesWaitForOneComputation(t *testing.T) {
	s := New()
	var computed atomic.Int32
	var all sync.WaitGroup
	for range 50 {
		all.Go(func() {
			if !isStored(t, s, "a") {
				computed.Add(1)
			}
		})
	}
	all.Wait()
	assert.EqualValues(t, 1, computed.Load())
}

func TestAPanicLeavesTheRecipeFree(t *testing.T) {
	s := New()
	assert.Panics(t, func() { echoes.Get(s, "a", func() echo { panic("boom") }) })
	assert.False(t, isStored(t, s, "a"))
}

func TestAFullStoreTakesNoMore(t *testing.T) {
	s := New()
	s.usedBytes = maxBytes - 1
	assert.False(t, isStored(t, s, "a"))
	assert.False(t, isStored(t, s, "a"))
}

func TestOnlyPlainDataCanBeStored(t *testing.T) {
	type (
		withFunc      struct{ Find func() }
		nested        struct{ Items map[string][]*withFunc }
		withInterface struct{ Err error }
		unexported    struct{ secret string }
		Inner         struct{ Name string }
		shadowed      struct {
			Inner
			Name int
		}
		skipped struct {
			Data []byte `cbor:"-"`
		}
	)
	assert.Panics(t, func() { NewTable[string, withFunc]("") })
	assert.Panics(t, func() { NewTable[withFunc, string]("") })
	assert.Panics(t, func() { NewTracedTable[string, string, string, nested]("") })
	assert.Panics(t, func() { NewTable[string, withInterface]("") })
	assert.Panics(t, func() { NewTable[unexported, int]("").Get(nil, unexported{secret: "a"}, func() int { return 0 }) })
	assert.Panics(t, func() { NewTable[string, shadowed]("") })
	assert.Panics(t, func() { NewTable[string, skipped]("") })
	assert.NotPanics(t, func() { NewTable[skipped, Inner]("") })
}

var includes = NewTracedTable[string, string, string, string]("include")

// include returns the content of the file that top names, the files that it asked for, and whether that was stored.
func include(t *testing.T, s *Store, files map[string]string) (content string, asked []string, stored bool) {
	t.Helper()
	stored = true
	read := func(name string) string {
		asked = append(asked, name)
		return files[name]
	}
	content, err := includes.Get(s, "top", read, func(ask func(string) string) (string, error) {
		stored = false
		return ask(ask("top")), nil
	})
	require.NoError(t, err)
	return content, asked, stored
}

func TestResultsForDifferentAnswersStandSideBySide(t *testing.T) {
	s := New()
	versions := []map[string]string{
		{"top": "a", "a": "first"},
		{"top": "a", "a": "edited"},
		{"top": "a"},
		{"top": "b", "a": "first", "b": "moved"},
	}
	for _, wantStored := range []bool{false, true} {
		for _, files := range versions {
			content, _, stored := include(t, s, files)
			assert.Equal(t, files[files["top"]], content)
			assert.Equal(t, wantStored, stored)
		}
	}
	_, asked, stored := include(t, s, map[string]string{"top": "b", "a": "not read", "b": "moved"})
	assert.True(t, stored)
	assert.Equal(t, []string{"top", "b"}, asked)
}

func TestAnErrorIsNotStored(t *testing.T) {
	s := New()
	_, err := includes.Get(s, "top", nil, func(func(string) string) (string, error) { return "", errors.New("timeout") })
	require.EqualError(t, err, "timeout")
	_, _, stored := include(t, s, nil)
	assert.False(t, stored)
}
