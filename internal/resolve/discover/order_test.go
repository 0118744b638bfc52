package discover

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNextBatchGoesFromTheTopDown(t *testing.T) {
	declaring := func(path string, named ...string) *entry { return &entry{path: path, declares: true, namedDirs: named} }
	var (
		plain  = &entry{path: "/tools"}
		middle = declaring("/apps/shop", "/shop")
		top    = declaring("/clusters/prod", "/apps", "/clusters/prod")
		ping   = declaring("/ping", "/pong")
		pong   = declaring("/pong", "/ping")
	)
	batch, rest := nextBatch([]*entry{plain, middle, top, ping, pong})
	assert.Equal(t, []*entry{top}, batch, "one that names itself is not led to")
	batch, rest = nextBatch(rest)
	assert.Equal(t, []*entry{middle}, batch)
	batch, rest = nextBatch(rest)
	assert.Equal(t, []*entry{ping, pong}, batch, "a cycle is read together")
	batch, rest = nextBatch(rest)
	assert.Equal(t, []*entry{plain}, batch)
	assert.Empty(t, rest)
}
