//go:build unix

package child_test

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/support/child"
)

func TestWhatAProcessStartsEndsWithIt(t *testing.T) {
	for script, c := range map[string]struct {
		limit time.Duration
		want  error
	}{
		"sleep 9999 & echo started":       {time.Hour, nil},
		"sleep 9999 & echo started; wait": {time.Millisecond, &child.LimitError{Time: time.Millisecond}},
	} {
		t.Run(script, func(t *testing.T) {
			output, input, err := os.Pipe()
			require.NoError(t, err)
			cmd := exec.Command("sh", "-c", script)
			cmd.Stdout = input
			process, err := child.Start(cmd)
			require.NoError(t, err)
			require.NoError(t, input.Close())
			_, err = output.Read(make([]byte, 1))
			require.NoError(t, err)

			assert.Equal(t, c.want, process.Watch(t.Context(), child.Limits{Time: c.limit, Memory: 1 << 30}, process.Wait))
			// The pipe ends only once sleep has.
			_, err = io.ReadAll(output)
			assert.NoError(t, err)
		})
	}
}

func TestLogKeepsOnlyTheStart(t *testing.T) {
	var log child.Log
	written, err := io.Copy(&log, strings.NewReader("start"+strings.Repeat("x", 1<<20)))
	require.NoError(t, err)
	assert.EqualValues(t, 5+1<<20, written)
	assert.Len(t, log.Bytes(), 64<<10)
	assert.Equal(t, "start", string(log.Bytes()[:5]))
}
