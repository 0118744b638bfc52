//go:build unix

package input

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFilesThatCannotBeReadAreFindings(t *testing.T) {
	enter(t, map[string]string{"real/app.txt": account})
	require.NoError(t, syscall.Mkfifo("fifo.yaml", 0o644))
	for link, to := range map[string]string{"loop.yaml": "loop.yaml", "dangling.yaml": "gone", "real/up": "..", "linked.yaml": "real/app.txt"} {
		require.NoError(t, os.Symlink(to, link))
	}
	said := map[string]string{}
	for _, f := range vet(t) {
		said[f.File] = f.Message
	}
	assert.Equal(t, map[string]string{
		"dangling.yaml": "the file cannot be read: no such file or directory",
		"fifo.yaml":     "the file cannot be read: is a pipe, socket or device, not a regular file",
		"loop.yaml":     "the file cannot be read: too many levels of symbolic links",
	}, said)
	assert.Len(t, vet(t, "fifo.yaml"), 1)
}
