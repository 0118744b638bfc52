package nearest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnIndexFindsATypoAtEitherEnd(t *testing.T) {
	var names []string
	for i := range 10_000 {
		names = append(names, fmt.Sprintf("team-%d-production", i))
	}
	index := NewIndex(names)
	for _, word := range []string{"taem-4711-production", "team-4711-prodcution", "Team-4711-Production"} {
		meant, found := index.To(word)
		assert.True(t, found, word)
		assert.Equal(t, "team-4711-production", meant, word)
	}
	_, found := index.To("staging")
	assert.False(t, found)
}

func TestASmallIndexTriesEveryName(t *testing.T) {
	meant, _ := NewIndex([]string{"database", "cache"}).To("xatabasx")
	assert.Equal(t, "database", meant)
}
