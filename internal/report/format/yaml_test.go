package format

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/tree"
)

func TestYAMLIsSafeToPrintAndParsesBack(t *testing.T) {
	for _, text := range []string{
		"", "on", "1", "1e3", "null", "<<", "2026-01-01", "a: b", " a\nb", "\n\ta\n", "a\n\n", "a \nb", "a\r\nb\r\n",
		"::error::a", "a\n  ::error::b", "##[a]", "\x1b[31m", "a\u202eb", "a\u0085b", "---\n...\n", "a\\n##vso[b",
	} {
		value := map[string]any{text: []any{text, int64(1), 1.5, true, nil, map[string]any{}}}
		lines := yamlLines(value)
		for _, line := range lines {
			assert.Equal(t, sanitizeExcept(line, "\t"), line)
		}
		root, _, err := tree.Parse([]byte(strings.Join(lines, "\n")+"\n"), tree.YAML11)
		require.NoError(t, err, lines)
		assert.Equal(t, value, root.Plain(), lines)
	}
}
