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
