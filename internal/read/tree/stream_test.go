package tree

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPlainDocumentsShareADecoder(t *testing.T) {
	roots := ParseTogether([][]byte{[]byte("a: b\n"), []byte("---\nc: &x d\n"), []byte("---\n# e\n\nf: g\n")})
	require.NotNil(t, roots[0])
	assert.Nil(t, roots[1])
	require.NotNil(t, roots[2])
	assert.Equal(t, 4, roots[2].Line)
}

func TestAnotherSeparatorDoesNotSpoilTheBatch(t *testing.T) {
	roots := ParseTogether([][]byte{[]byte("a: b\n"), []byte("---\r\nc: d\r\n"), []byte("--- # e\nf: g\n"), []byte("---\nh: i\n")})
	assert.NotNil(t, roots[0])
	assert.NotNil(t, roots[3])
}

func FuzzParseTogether(f *testing.F) {
	documents := []string{
		"", "\n", "---\n", "# a\n", "a: b\n", "a: b", "---\na:\n- b\n-\n", "---\r\na: b\r\n", "--- {a: b}\n", "  - a: b\n    c:\n", "? a\n",
		"a: |+\n  b\n\n", "a: &x b\n", "a: *x\n", "a: \"b\n", "c\"\n", "a: [b,\n", "a: b\n...\n", "%TAG ! x\n---\na: !b c\n",
		"a: b\r---\rc: d\n", "a: b\u2028c: d\n", "\ufeffa: b\n", "{\"a\": 1e3}\n", "a: \xff\n",
	}
	for _, first := range documents {
		for _, second := range documents {
			f.Add([]byte(first), []byte(second))
		}
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		documents := [][]byte{first, second, first}
		for i, root := range ParseTogether(documents) {
			if root == nil {
				continue
			}
			want, wantAmbiguities, wantErr := Parse(documents[i], YAML11)
			got, ambiguities, err := FromYAML(root, YAML11)
			require.Equal(t, wantErr, err)
			require.Equal(t, want, got)
			require.Equal(t, wantAmbiguities, ambiguities)
		}
	})
}
