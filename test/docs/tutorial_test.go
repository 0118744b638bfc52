package docs

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/gitrepo"
)

const tutorial = "docs/tutorial.md"

var commit = regexp.MustCompile(`\b[0-9a-f]{12}\b`)

func TestTheTutorialRunsAsShown(t *testing.T) {
	text, dir := pages(t)[tutorial], t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/examples/repository")))
	t.Setenv("KNVET_CACHE", t.TempDir())
	t.Chdir(dir)
	gitrepo.Init(t, ".")
	steps := 0
	for _, block := range blocks.FindAllStringSubmatch(text, -1) {
		switch block[1] {
		case "diff":
			applyEdits(t, block[2])
		case "console":
			assert.Equal(t, block[2], commit.ReplaceAllString(replay(t, block[2]), "COMMIT"))
			steps++
		}
	}
	assert.Equal(t, 4, steps)
}

// replay runs the commands of a console block, and returns each with what it prints.
func replay(t *testing.T, block string) string {
	t.Helper()
	var session strings.Builder
	for line := range strings.Lines(block) {
		if arguments, isKnvet := strings.CutPrefix(line, "$ knvet "); isKnvet {
			session.WriteString(line + run(t, arguments))
		} else if arguments, isGit := strings.CutPrefix(line, "$ git "); isGit {
			gitrepo.Git(t, strings.Fields(arguments)...)
			session.WriteString(line)
		}
	}
	return session.String()
}

// applyEdits takes a comment that names a file, and then pairs of an old and a new line.
func applyEdits(t *testing.T, block string) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(block), "\n")
	name := strings.TrimPrefix(lines[0], "# ")
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	text := string(data)
	for i := 1; i < len(lines); i += 2 {
		before, after := "\n"+lines[i][1:]+"\n", "\n"+lines[i+1][1:]+"\n"
		require.Contains(t, text, before)
		text = strings.Replace(text, before, after, 1)
	}
	require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
}
