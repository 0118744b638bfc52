package hosts_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const page = "docs/install.md"

func TestDocsShowCommandsThatAreRun(t *testing.T) {
	run := readFiles(t, "test/hosts/testdata/*.txtar", ".ci/check-*")
	commands := regexp.MustCompile(`(?m)^(kpt|kustomize|knvet|docker run) .*$`)
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllString(readFiles(t, page), -1)
	shown := commands.FindAllString(strings.Join(blocks, "\n"), -1)
	require.NotEmpty(t, shown)
	for _, command := range shown {
		assert.True(t, strings.Contains(run, " "+command+"\n"), "no test runs: %s", command)
	}
}

// A block that shows a file follows a line that links to it.
func TestDocsQuoteTheExamples(t *testing.T) {
	text := readFiles(t, page)
	quotes := regexp.MustCompile("\\(\\.\\./([^)]+)\\):\n\n```(?:yaml|dockerfile)\n([^`]*)```").FindAllStringSubmatch(text, -1)
	require.Len(t, quotes, strings.Count(text, "```yaml")+strings.Count(text, "```dockerfile"))
	for _, quote := range quotes {
		assert.Contains(t, readFiles(t, quote[1]), quote[2])
	}
}

func readFiles(t *testing.T, patterns ...string) string {
	t.Helper()
	var all strings.Builder
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(repository, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			all.Write(text)
		}
	}
	return all.String()
}
