// Package docs keeps the manual true. test/hosts covers the pages that run other programs.
package docs

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/test/fakecluster"
)

// pages returns the text of the README and of each page, by its path from the top, which it enters.
func pages(t *testing.T) map[string]string {
	t.Helper()
	t.Chdir("../..")
	names, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, name := range append(names, "README.md") {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		texts[name] = string(text)
	}
	return texts
}

var (
	blocks   = regexp.MustCompile("(?s)```(sh|console)\n(.*?)```")
	commands = regexp.MustCompile(`(?m)^(?:\$ )?(?:bin/)?knvet ([^#\n]*)`)
)

// The README's commands run at the top, and the others among the examples. A
// console block is one command and its whole output.
func TestCommandsRunAsShown(t *testing.T) {
	t.Setenv("KUBECONFIG", fakecluster.Cluster{Objects: []string{"{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"}}.Start(t))
	ran := 0
	for name, text := range pages(t) {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			examples := filepath.Join(top, "testdata/examples")
			require.NoError(t, os.CopyFS(examples, os.DirFS("testdata/examples")))
			if name != "README.md" {
				top = examples
			}
			t.Chdir(top)
			for _, block := range blocks.FindAllStringSubmatch(text, -1) {
				for _, command := range commands.FindAllStringSubmatch(block[2], -1) {
					var stdout, stderr bytes.Buffer
					assert.Less(t, cli.Run(strings.Fields(command[1]), strings.NewReader(""), &stdout, &stderr), diag.ExitCannotRun, "%s: %s", command[0], &stderr)
					if block[1] == "console" {
						assert.Equal(t, block[2], command[0]+"\n"+stdout.String())
					}
					ran++
				}
			}
		})
	}
	assert.Greater(t, ran, 20)
}

func TestLinksLeadSomewhere(t *testing.T) {
	texts := pages(t)
	for name, text := range texts {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, name)
			assert.True(t, link[2] == "" || slices.Contains(anchors(texts[target]), link[2]), "%s: %s", name, link[0])
		}
		assert.True(t, name == "README.md" || strings.Contains(texts["README.md"], "("+name+")"), "the README does not list %s", name)
	}
}

func anchors(text string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
