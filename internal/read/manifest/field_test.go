package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/read/tree"
)

func TestBindKeepsPlacesAndPassesOverWrongTypes(t *testing.T) {
	type source struct {
		Self Field
		URL  string `key:"url"`
		Path Field
	}
	type spec struct {
		Prune, Force bool
		Version      string
		Names        []string
		Sources      []source
		Set, Unset   *source
	}
	const text = "{prune: true, force: 'true', version: 1.10, names: {a: b}, sources: [{url: a}, 7], set: {}, unset: null}"
	root, _, err := tree.Parse([]byte(text), tree.YAML11)
	require.NoError(t, err)

	bound := Bind[spec](Field{Node: root})
	assert.True(t, bound.Prune)
	assert.False(t, bound.Force)
	assert.Equal(t, "1.10", bound.Version)
	assert.Empty(t, bound.Names)
	require.Len(t, bound.Sources, 2)
	assert.Equal(t, "a", bound.Sources[0].URL)
	assert.Equal(t, "sources[1]", bound.Sources[1].Self.Path.String())
	assert.Equal(t, "sources[0].path", bound.Sources[0].Path.Path.String())
	assert.NotNil(t, bound.Set)
	assert.Nil(t, bound.Unset)
}
