package pull

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/test/fakeserver"
)

// addSeeds adds archives without their compression, whose checksum would stop nearly every mutation.
func addSeeds(f *testing.F) {
	for _, files := range []map[string]string{
		{"web/Chart.yaml": "name: web", "web/templates/a.yaml": "a"},
		{"../a": "a"},
		{"/a": "a", "b/.git/config": "b"},
		{"a": "-> ..", "a/b": "b"},
		{"a": "-> .", "a/b": "-> ..", "c": "-> a/b"},
		{"a": "-> /", "b": "-> b"},
	} {
		stream, err := gzip.NewReader(bytes.NewReader(fakeserver.Tarball(f, files)))
		require.NoError(f, err)
		plain, err := io.ReadAll(stream)
		require.NoError(f, err)
		f.Add(plain)
	}
}

func compress(t *testing.T, plain []byte) []byte {
	t.Helper()
	var data bytes.Buffer
	stream := gzip.NewWriter(&data)
	_, err := stream.Write(plain)
	require.NoError(t, err)
	require.NoError(t, stream.Close())
	return data.Bytes()
}

// checkConfined unpacks, and checks that nothing lies or leads outside the directory.
func checkConfined(t *testing.T, fill func(*unpacker) error) {
	t.Helper()
	around := workspace.RealPath(workspace.Disk{}, t.TempDir())
	dir := filepath.Join(around, "dir")
	require.NoError(t, os.Mkdir(dir, 0o700))
	unpackErr := unpackInto(dir, fill)
	entries, err := os.ReadDir(around)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	if unpackErr != nil {
		return
	}
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		assert.True(t, workspace.Contains(workspace.Disk{}, dir, path), path)
		assert.NotEqual(t, ".git", entry.Name())
		return err
	}))
}

func FuzzArtifact(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, plain []byte) {
		checkConfined(t, func(u *unpacker) error { return u.tarball(compress(t, plain)) })
	})
}

// A server can send a commit with any names, in any order.
func FuzzCommit(f *testing.F) {
	f.Add("a", "..", "a/b")
	f.Add("a/b", "../.git", "a/b/config")
	f.Add("a", "/", "../b")
	f.Fuzz(func(t *testing.T, link, target, file string) {
		checkConfined(t, func(u *unpacker) error {
			if err := (export{to: u}).write(Entry{Mode: modeLink, Path: link}, []byte(target)); err != nil {
				return err
			}
			return export{to: u}.write(Entry{Mode: modeExecutable, Path: file}, nil)
		})
	})
}

func FuzzChart(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, plain []byte) {
		if checkChart(compress(t, plain)) == nil {
			assert.Contains(t, string(plain), "Chart.yaml")
		}
	})
}

func TestAnArchivePastALimitIsRefusedByItsHeader(t *testing.T) {
	for _, header := range []tar.Header{
		{Name: "large", Size: maxUnpackedBytes + 1},
		{Name: strings.Repeat("a/", maxDepth) + "deep"},
	} {
		var plain bytes.Buffer
		require.NoError(t, tar.NewWriter(&plain).WriteHeader(&header))
		dir := t.TempDir()
		require.Error(t, unpackInto(dir, func(u *unpacker) error { return u.tarball(compress(t, plain.Bytes())) }))
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, entries)
	}
}
