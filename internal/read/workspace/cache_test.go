package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACacheKeepsItsFirstAnswers(t *testing.T) {
	cache, dir := NewCache(Disk{}), t.TempDir()
	edited, added := filepath.Join(dir, "edited.yaml"), filepath.Join(dir, "added.yaml")
	for _, content := range []string{"first", "second"} {
		require.NoError(t, os.WriteFile(edited, []byte(content), 0o644))
		data, err := cache.ReadFile(edited)
		require.NoError(t, err)
		assert.Equal(t, "first", string(data))
		entries, err := cache.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, entries, 1)
		_, err = cache.Stat(added)
		require.ErrorIs(t, err, fs.ErrNotExist)
		require.NoError(t, os.WriteFile(added, nil, 0o644))
	}
}

func TestACacheFollowsLinksAsTheDiskDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("real/inner", 0o755))
	require.NoError(t, os.WriteFile("real/inner/a.yaml", nil, 0o644))
	links := map[string]string{"dir": "real/inner", "real/file": "inner/a.yaml", "lost": "gone", "loop": "loop"}
	for link, to := range links {
		require.NoError(t, os.Symlink(to, link))
	}
	cache := NewCache(Disk{})
	for _, name := range []string{
		"real/inner/a.yaml", "dir", "dir/a.yaml", "dir/..", "dir/../file", "real/file", "real/file/x", "lost", "loop/x", "no",
	} {
		for _, path := range []string{name, Abs(".") + "/" + name} {
			want, wantErr := filepath.EvalSymlinks(path)
			got, err := cache.EvalSymlinks(path)
			assert.Equal(t, want, got, path)
			assert.Equal(t, wantErr, err, path)

			wantInfo, wantErr := os.Stat(path)
			info, err := cache.Stat(path)
			assert.Equal(t, WithoutPath(wantErr), WithoutPath(err), path)
			assert.True(t, err != nil || os.SameFile(wantInfo, info), path)
		}
	}
}
