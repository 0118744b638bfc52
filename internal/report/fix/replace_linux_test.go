package fix

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/workspace"
)

func quotable(t *testing.T) (path string, findings []diag.Finding, within workspace.Scope) {
	path = filepath.Join(t.TempDir(), "app.yaml")
	require.NoError(t, os.WriteFile(path, []byte("q: 1\n"), 0o644))
	f := offers([]byte("q: 1\n"))[0]
	f.File = path
	return path, []diag.Finding{*f}, workspace.NewScope(workspace.Disk{}, []string{path})
}

func TestAFileWithHardLinksIsLeftWithANote(t *testing.T) {
	path, findings, within := quotable(t)
	require.NoError(t, os.Link(path, path+".twin"))
	plan := Plan{Within: within}
	assert.False(t, plan.Add(findings))
	assert.Equal(t, []string{path + " is not fixed: it has other hard links, which would keep the old text"}, plan.Notes())
}

func TestExtendedAttributesAreKept(t *testing.T) {
	path, _, _ := quotable(t)
	if err := unix.Setxattr(path, "user.team", []byte("shop"), 0); err != nil {
		t.Skip("this file system has no extended attributes: ", err)
	}
	require.NoError(t, replace(path, []byte("new")))
	value := make([]byte, 4)
	_, err := unix.Getxattr(path, "user.team", value)
	require.NoError(t, err)
	assert.Equal(t, "shop", string(value))
}

func TestAnOfferOpensNothingForWriting(t *testing.T) {
	path, findings, within := quotable(t)
	watcher, err := unix.InotifyInit1(unix.IN_NONBLOCK)
	require.NoError(t, err)
	defer func() { assert.NoError(t, unix.Close(watcher)) }()
	_, err = unix.InotifyAddWatch(watcher, filepath.Dir(path), unix.IN_CLOSE_WRITE|unix.IN_CREATE)
	require.NoError(t, err)

	Offer(findings, within)
	assert.NotNil(t, findings[0].Fix)
	_, err = unix.Read(watcher, make([]byte, 1024))
	assert.ErrorIs(t, err, unix.EAGAIN)
}
