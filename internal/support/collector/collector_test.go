package collector

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheBallastDoesNotCount(t *testing.T) {
	const mib = 1 << 20
	for live, wantGoal := range map[int64]int64{10: 30, 30: 64, 500: 750} {
		marked := live + 20
		goal := marked + marked*int64(percent(marked*mib, 20*mib))/100
		assert.InEpsilon(t, wantGoal, goal-20, 0.04, "%d MiB live", live)
	}
}
