package cachedir_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/support/cachedir"
)

func TestLiesBelowTheUsersCache(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv(cachedir.Variable, "")
	user, err := os.UserCacheDir()
	require.NoError(t, err)

	dir, err := cachedir.Results.Path()
	require.NoError(t, err)
	require.Equal(t, filepath.Join(user, "knvet", "results"), dir)
	require.NoDirExists(t, dir)
}

func TestOnlyItsOwnerCanEnter(t *testing.T) {
	root := filepath.Join(t.TempDir(), "moved")
	t.Setenv(cachedir.Variable, root)
	dir, err := cachedir.Pulled.Make()
	require.NoError(t, err)
	require.NoError(t, os.Chmod(dir, 0o755))
	_, err = cachedir.Pulled.Make()
	require.NoError(t, err)

	for _, path := range []string{root, filepath.Join(root, "pulled")} {
		info, err := os.Stat(path)
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o700), info.Mode().Perm(), path)
	}
}
