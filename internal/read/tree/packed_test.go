package tree

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
)

func TestUnpackGivesTheSameTree(t *testing.T) {
	text := "a: &x {b: [1, 'two', null, é], c: " + strings.Repeat("long", 100) + "}\n" + strings.Repeat("\n", 200) + "d: *x\ne: true\n"
	root, _, err := Parse([]byte(text), YAML11)
	require.NoError(t, err)
	assert.Equal(t, root, root.Pack().Unpack())
}

func TestAPartIsFoundWithoutUnpacking(t *testing.T) {
	root, _, err := Parse([]byte("a: {b: [1, {c: [x, y]}, null], '': e}\nf: ${g}\n"), YAML11)
	require.NoError(t, err)
	packed, list := root.Pack(), diag.At("a", "b")
	for _, path := range []diag.Path{
		nil, diag.At("f"), diag.At("a", ""), list, list.Index(1).Key("c").Index(1), list.Index(2),
		list.Index(3), list.Key(""), diag.At("a").Index(0), diag.At("f", "g"), diag.At("missing", "b"),
	} {
		assert.Equal(t, root.At(path), packed.At(path).Unpack(), path.String())
	}
	assert.Equal(t, root.Get("a", "b").Pack(), packed.Get("a", "b"))
	assert.Equal(t, root, packed.UnpackTo(5))
	assert.Equal(t, "${g}", packed.UnpackTo(2).Get("f").Text)
	assert.Empty(t, packed.UnpackTo(2).At(list).Children)
	assert.True(t, packed.Mentions("${"))
	assert.True(t, packed.Mentions("c"))
	assert.False(t, packed.Get("a").Mentions("${"))
	assert.False(t, packed.Mentions("\x01"), "only keys and scalars count")
}
