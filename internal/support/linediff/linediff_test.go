package linediff

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHunksNumberBothSides(t *testing.T) {
	assert.Empty(t, Hunks("a\n", "a"))
	assert.Equal(t, [][]Line{{{Added, "a", 1, 1}}}, Hunks("", "a"))
	assert.Equal(t, [][]Line{{{Kept, "a", 1, 1}, {Removed, "@b", 2, 2}, {Kept, "c", 3, 2}, {Added, "", 4, 3}}},
		Hunks("a\n@b\nc\n", "a\nc\n\n"))
	assert.Len(t, Hunks("a\n1\n2\n3\n4\n5\n6\n7\nb\n", "x\n1\n2\n3\n4\n5\n6\n7\ny\n"), 2)
}
