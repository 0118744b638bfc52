package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACacheKeepsContentButNoFailure(t *testing.T) {
	cache, path := NewCache(Disk{}), filepath.Join(t.TempDir(), "app.yaml")
	_, err := cache.ReadFile(path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	for _, content := range []string{"first", "second"} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
		data, err := cache.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, "first", string(data))
	}
}
