package tree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnpackGivesTheSameTree(t *testing.T) {
	text := "a: &x {b: [1, 'two', null, é], c: " + strings.Repeat("long", 100) + "}\n" + strings.Repeat("\n", 200) + "d: *x\ne: true\n"
	root, _, err := Parse([]byte(text), YAML11)
	require.NoError(t, err)
	assert.Equal(t, root, root.Pack().Unpack())
}
