// Package store keeps the results of pure functions, in memory and on disk, under a digest of all that made them.
//
// It only ever saves time: whatever goes wrong with an entry or with the disk, the result is computed again.
package store

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"sync"
	"sync/atomic"

	"github.com/knvet/knvet/internal/support/memo"
)

// maxBytes is the most that the entries of one run, and so one file on disk, may take.
const maxBytes = 256 << 20

// Store holds the entries of every Table. A nil Store keeps nothing. It is safe for concurrent use.
type Store struct {
	// load reads the entries on disk when the first one is needed.
	load func()
	// file is nil if the store is in memory only.
	file *file

	// shared holds, by key, the decoded entries that all callers may use.
	shared      sync.Map
	sums        memo.Map[content, Digest]
	hasComputed atomic.Bool

	mutex   sync.Mutex
	entries map[name]*entry
	// usedBytes is the size of the entries that this run has read or added.
	usedBytes int
	// busy holds the keys that are being computed. Each channel is closed when that ends.
	busy map[Digest]chan struct{}
}

// name is the first half of a key, and identifies its entry. The other half encrypts the entry and is written nowhere,
// so only someone who has all the inputs of a result can read it.
type name [16]byte

type entry struct {
	// sealed is the encrypted content of a new entry. That of a saved one stays on disk, at offset.
	sealed []byte
	offset int64
	length int
	// used is set once this run has read or added the entry.
	used bool
}

func (e *entry) isSaved() bool { return e.sealed == nil }

// New returns a store that uses no disk.
func New() *Store {
	return &Store{load: func() {}, entries: map[name]*entry{}, busy: map[Digest]chan struct{}{}}
}

type contextKey struct{}

// With returns a context that carries the store.
func With(ctx context.Context, s *Store) context.Context {
	return context.WithValue(ctx, contextKey{}, s)
}

// From returns the store of a context, or nil.
func From(ctx context.Context) *Store {
	s, _ := ctx.Value(contextKey{}).(*Store)
	return s
}

// content identifies bytes by where they are in memory.
type content struct {
	start  *byte
	length int
}

// minRemembered is the size below which hashing is as quick as looking the digest up.
const minRemembered = 1 << 10

// Sum is the function Sum for bytes that never change and may be met again, such as those of a file.
func (s *Store) Sum(data []byte) Digest {
	if s == nil || len(data) < minRemembered {
		return Sum(data)
	}
	return s.sums.Get(content{&data[0], len(data)}, func() Digest { return Sum(data) })
}

// NoteSum spares Sum the work for bytes whose digest came with them.
func (s *Store) NoteSum(data []byte, sum Digest) {
	if s != nil && len(data) >= minRemembered {
		s.sums.Get(content{&data[0], len(data)}, func() Digest { return sum })
	}
}

// lock waits until no other goroutine works on the key, so that equal work is done once.
func (s *Store) lock(key Digest) (unlock func()) {
	s.load()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for s.busy[key] != nil {
		done := s.busy[key]
		s.mutex.Unlock()
		<-done
		s.mutex.Lock()
	}
	done := make(chan struct{})
	s.busy[key] = done
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.busy, key)
		close(done)
	}
}

// get decodes the entry of a key into value, and reports whether there is a sound one.
func (s *Store) get(key Digest, value any) bool {
	e := s.use(key.name())
	if e == nil {
		return false
	}
	// The decoder copies all that it keeps.
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	buffer.Grow(e.length)
	sealed := s.appendSealed(buffer.AvailableBuffer(), e)
	plain, err := key.cipher().Open(sealed[:0], nil, sealed, nil)
	return err == nil && codec().decoder.Unmarshal(plain, value) == nil
}

func (s *Store) use(n name) *entry {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	e := s.entries[n]
	if e == nil {
		return nil
	}
	if !e.used {
		e.used = true
		s.usedBytes += e.size()
	}
	return e
}

// put sets the entry of a key, unless the store is full.
func (s *Store) put(key Digest, value any) {
	s.hasComputed.Store(true)
	e := &entry{used: true}
	encode(value, func(plain []byte) { e.sealed = key.cipher().Seal(nil, nil, plain, nil) })
	e.length = len(e.sealed)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.usedBytes+e.size() <= maxBytes {
		s.entries[key.name()] = e
		s.usedBytes += e.size()
	}
}

// HasComputed reports whether this run has met any input that no earlier one had.
func (s *Store) HasComputed() bool { return s != nil && s.hasComputed.Load() }

func (d Digest) name() name { return name(d[:len(name{})]) }

func (d Digest) cipher() cipher.AEAD {
	block := must(aes.NewCipher(d[len(name{}):]))
	return must(cipher.NewGCMWithRandomNonce(block))
}

// must is for calls that fail only if knvet itself is wrong.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
