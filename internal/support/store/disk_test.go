package store

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/support/cachedir"
)

// newCache gives the test an empty cache, and returns the path of the store's file there.
func newCache(t *testing.T) string {
	t.Helper()
	t.Setenv(cachedir.Variable, filepath.Join(t.TempDir(), "cache"))
	path, err := filePath()
	require.NoError(t, err)
	return path
}

// run stands for a run of knvet, and returns the texts that it had to compute.
func run(t *testing.T, texts ...string) (computed []string) {
	t.Helper()
	s := Open()
	defer s.Save()
	for _, text := range texts {
		if !isStored(t, s, text) {
			computed = append(computed, text)
		}
	}
	return computed
}

func TestLaterRunsFindWhatEarlierOnesSaved(t *testing.T) {
	path := newCache(t)
	assert.Equal(t, []string{"a"}, run(t, "a"))
	assert.Equal(t, []string{"b"}, run(t, "b"))
	assert.Empty(t, run(t, "a", "b"))

	require.NoError(t, os.RemoveAll(filepath.Dir(path)))
	assert.Equal(t, []string{"a"}, run(t, "a"))
}

func TestAnUnusedStoreTouchesNoDisk(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	t.Setenv(cachedir.Variable, dir)
	run(t)
	assert.NoDirExists(t, dir)
}

func TestOnlyTheOwnerCanRead(t *testing.T) {
	path := newCache(t)
	run(t, "a")
	for name, want := range map[string]fs.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Equal(t, want, info.Mode().Perm())
	}
}

func TestTheFileShowsNoValueAndNoKey(t *testing.T) {
	const password = "correct horse battery staple"
	path := newCache(t)
	run(t, password)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	digest, key := Sum([]byte(password)), digestOf(echoes.id, password)
	for _, secret := range [][]byte{[]byte(password), digest[:8], key[len(name{}):]} {
		assert.NotContains(t, string(data), string(secret))
		assert.NotContains(t, string(data), hex.EncodeToString(secret))
		assert.NotContains(t, string(data), base64.RawStdEncoding.EncodeToString(secret[:6]))
	}
}

func TestDamageOnlyCostsTime(t *testing.T) {
	path := newCache(t)
	texts := []string{"a", "b"}
	run(t, texts...)
	sound, err := os.ReadFile(path)
	require.NoError(t, err)
	damaged := [][]byte{make([]byte, len(sound)), slices.Concat(sound, []byte("more"))}
	for i := range sound {
		flipped := slices.Clone(sound)
		flipped[i] ^= 0x41
		damaged = append(damaged, flipped, sound[:i])
	}
	for _, data := range damaged {
		require.NoError(t, os.WriteFile(path, data, 0o600))
		run(t, texts...)
		assert.Empty(t, run(t, texts...), "one run repairs the file")
	}
}

func TestALinkInPlaceOfTheFileIsNotFollowed(t *testing.T) {
	path := newCache(t)
	other := filepath.Join(t.TempDir(), "other")
	require.NoError(t, os.WriteFile(other, nil, 0o600))
	require.NoError(t, os.Symlink(other, path))
	run(t, "a")
	assert.Empty(t, run(t, "a"))
	data, err := os.ReadFile(other)
	require.NoError(t, err)
	assert.Empty(t, data)
}

// Permissions do not stop root, so these are other things that cannot be written.
func TestACacheThatCannotBeWrittenOnlyCostsTime(t *testing.T) {
	path := newCache(t)
	require.NoError(t, os.MkdirAll(filepath.Join(path, "directory"), 0o700))
	for _, dir := range []string{os.Getenv(cachedir.Variable), filepath.Join(os.DevNull, "cache")} {
		t.Setenv(cachedir.Variable, dir)
		assert.Equal(t, []string{"a"}, run(t, "a", "a"))
		assert.Equal(t, []string{"a"}, run(t, "a"))
	}
	left, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, left, 1, "no temporary file stays")
}

func TestAReadOnlyCacheIsRead(t *testing.T) {
	path := newCache(t)
	run(t, "a")
	require.NoError(t, os.Chmod(path, 0o400))
	require.NoError(t, os.Chmod(filepath.Dir(path), 0o500))
	t.Cleanup(func() { assert.NoError(t, os.Chmod(filepath.Dir(path), 0o700)) })
	assert.Equal(t, []string{"b"}, run(t, "a", "b"))
}

func TestRunsMayShareACache(t *testing.T) {
	newCache(t)
	run(t, "first")
	var texts []string
	var all sync.WaitGroup
	for i := range 20 {
		text := fmt.Sprint(i, strings.Repeat("x", 50_000))
		texts = append(texts, text)
		all.Go(func() { run(t, "first", text) })
	}
	all.Wait()
	run(t, texts...)
	assert.Empty(t, run(t, texts...))
}

func TestAFileDropsWhatIsNoLongerUsed(t *testing.T) {
	newCache(t)
	run(t, "old", "kept")
	s := Open()
	assert.True(t, isStored(t, s, "kept"))
	assert.False(t, isStored(t, s, "new"))
	s.file.size += maxUnusedBytes
	s.Save()
	assert.Equal(t, []string{"old"}, run(t, "old", "kept", "new"))
}

func TestTheFilesUsedLongestAgoAreDeleted(t *testing.T) {
	path := newCache(t)
	dir := filepath.Dir(path)
	for age := range 3 {
		other := filepath.Join(dir, fmt.Sprint(age))
		require.NoError(t, os.WriteFile(other, nil, 0o600))
		require.NoError(t, os.Truncate(other, maxDirectoryBytes*2/5))
		require.NoError(t, os.Chtimes(other, time.Time{}, time.Now().Add(-time.Duration(age+1)*time.Hour)))
	}
	run(t, "a")
	assert.FileExists(t, path)
	assert.FileExists(t, filepath.Join(dir, "1"))
	assert.NoFileExists(t, filepath.Join(dir, "2"))
}

func TestEachBuildHasItsOwnIdentity(t *testing.T) {
	path, err := os.Executable()
	require.NoError(t, err)
	program, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, hasBuildID(program[:headBytes]))

	identities := map[Digest]bool{}
	withoutID := make([]byte, 2*headBytes)
	id := func(last string) []byte {
		return []byte("Go\x00\x00" + strings.Repeat("01234567890123456789/", 3) + last)
	}
	for _, program := range [][]byte{
		withoutID, slices.Concat(withoutID, []byte("a")), slices.Concat(withoutID, []byte("b")),
		slices.Concat(id("a"), withoutID), slices.Concat(id("b"), withoutID),
	} {
		identity, err := identify(bytes.NewReader(program))
		require.NoError(t, err)
		assert.NotContains(t, identities, identity)
		identities[identity] = true
	}
}

func TestEntriesOfAnySizeAreFound(t *testing.T) {
	newCache(t)
	var texts []string
	for size := 1; size < 1<<20; size *= 3 {
		texts = append(texts, strings.Repeat("a", size), strings.Repeat("b", size))
	}
	assert.Len(t, run(t, texts...), len(texts))
	assert.Empty(t, run(t, texts...))
}

func TestAFileThatChangesDuringARunOnlyCostsTime(t *testing.T) {
	path := newCache(t)
	run(t, "a", "b")
	s := Open()
	defer s.Save()
	assert.True(t, isStored(t, s, "a"))
	assert.False(t, s.HasComputed())

	require.NoError(t, os.Truncate(path, 0))
	assert.False(t, isStored(t, s, "b"))
	assert.True(t, s.HasComputed())
}

func FuzzFile(f *testing.F) {
	f.Add([]byte{})
	f.Add(append(make([]byte, len(name{})), 2, 0, 0, 0, 'a', 'b'))
	f.Add(append(make([]byte, len(name{})), 0xff, 0xff, 0xff, 0xff))
	f.Fuzz(func(t *testing.T, tail []byte) {
		path := newCache(t)
		run(t, "a")
		sound, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, append(sound, tail...), 0o600))
		assert.Equal(t, []string{"b"}, run(t, "a", "b"))
		assert.Empty(t, run(t, "a", "b"))
	})
}
