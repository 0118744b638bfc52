package revision

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/test/gitrepo"
)

var names = []string{"a", "b", "c d"}

// allPaths holds every path of up to three names.
func allPaths() (paths []string) {
	for _, first := range names {
		paths = append(paths, first)
		for _, second := range names {
			paths = append(paths, first+"/"+second)
			for _, third := range names {
				paths = append(paths, first+"/"+second+"/"+third)
			}
		}
	}
	return paths
}

// randomTree makes each name a file, a link, a directory or nothing.
func randomTree(random *rand.Rand, dir string, files map[string]string) map[string]string {
	for _, name := range names {
		switch kind, path := random.IntN(7), filepath.Join(dir, name); {
		case kind < 2:
			files[path] = fmt.Sprint(random.IntN(2))
		case kind == 2:
			files[path] = "-> " + strings.Repeat("../", strings.Count(path, "/")) + allPaths()[random.IntN(20)]
		case kind < 6 && strings.Count(path, "/") < 2:
			randomTree(random, path, files)
		}
	}
	return files
}

type view struct{ content, listing, target string }

func viewOf(files workspace.FS, path string) (v view) {
	if data, err := files.ReadFile(path); err == nil {
		v.content = "file " + string(data)
	}
	entries, _ := files.ReadDir(path)
	for _, entry := range entries {
		v.listing += fmt.Sprint(entry.Name(), entry.Type())
	}
	if info, err := files.Stat(path); err == nil {
		v.target = fmt.Sprint(workspace.RealPath(files, path), info.Mode()&fs.ModeType)
	}
	return v
}

func TestARevisionShowsWhatTheDiskShowed(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, before := rand.New(rand.NewPCG(seed, 3)), map[string]view{}
			gitrepo.Enter(t, randomTree(random, "", map[string]string{}))
			for _, path := range allPaths() {
				before[path] = viewOf(workspace.Disk{}, path)
			}
			gitrepo.Git(t, "switch", "--quiet", "--detach")
			if gitrepo.Write(t, randomTree(random, "", map[string]string{})); seed%2 == 0 {
				gitrepo.Commit(t)
			}
			index, err := os.ReadFile(".git/index")
			require.NoError(t, err)

			r, err := Open(t.Context(), workspace.Disk{}, Options{Path: ".", Ref: "main"})
			require.NoError(t, err)
			for _, path := range allPaths() {
				was, now := before[path], viewOf(workspace.Disk{}, path)
				assert.Equal(t, was, viewOf(r, path), path)
				assert.True(t, r.Differs(path) || now.content == was.content && now.target == was.target, path)
			}
			require.NoError(t, r.Close())
			after, err := os.ReadFile(".git/index")
			require.NoError(t, err)
			assert.Equal(t, index, after)
		})
	}
}

func TestOnlyContentMakesAChange(t *testing.T) {
	gitrepo.Enter(t, map[string]string{".gitignore": "built\n", "same": "a\n", "crlf": "a\n", "other": "a\n"})
	gitrepo.Write(t, map[string]string{".gitignore": "built\n", "same": "a\n", "crlf": "a\r\n", "other": "b\n", "built": "", "crds/a": ""})
	r, err := Open(t.Context(), workspace.Disk{}, Options{Path: ".", Ref: "main", Borrowed: []string{"crds", "other"}})
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(r.Top, "other")}, r.Changed())
}

func TestALostBlobFailsTheRun(t *testing.T) {
	gitrepo.Enter(t, map[string]string{"a": ""})
	gitrepo.Write(t, map[string]string{"a": "new"})
	require.NoError(t, os.Remove(".git/objects/e6/9de29bb2d1d6434b8b29ae775ad8c2e48c5391"))
	r, err := Open(t.Context(), workspace.Disk{}, Options{Path: ".", Ref: "main"})
	require.NoError(t, err)
	_, err = r.ReadFile("a")
	require.Error(t, err)
	assert.ErrorContains(t, r.Close(), "lacks that object")
}
