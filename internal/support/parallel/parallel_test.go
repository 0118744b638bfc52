package parallel

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachReturnsTheFirstError(t *testing.T) {
	for range 100 {
		assert.EqualError(t, Each(t.Context(), 100, func(i int) error {
			if i >= 40 {
				return fmt.Errorf("item %d", i)
			}
			return nil
		}), "item 40")
	}
}

func TestMapKeepsTheOrder(t *testing.T) {
	assert.Equal(t, []int{1, 4, 9, 16}, Map([]int{1, 2, 3, 4}, func(n int) int { return n * n }))
	assert.Empty(t, Map(nil, func(n int) int { return n }))
}

func TestAPanicInAWorkerReachesTheCallersGuard(t *testing.T) {
	assert.EqualError(t, Guard(func() error {
		Map([]int{1}, func(int) int { panic("boom") })
		return nil
	}), "internal fault: boom")
}
