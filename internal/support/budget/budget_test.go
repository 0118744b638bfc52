package budget

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWorkAddsUp(t *testing.T) {
	var b Budget
	require.NoError(t, b.Spend(MaxWork/2))
	require.NoError(t, b.Spend(MaxWork/2))
	assert.ErrorIs(t, b.Spend(1), ErrExceeded)
}

func TestWorkThatIsNoNumberIsRefused(t *testing.T) {
	for _, work := range []float64{math.Inf(1), math.NaN(), math.MaxFloat64} {
		var b Budget
		require.ErrorIs(t, b.Spend(work), ErrExceeded)
		assert.ErrorIs(t, b.Spend(0), ErrExceeded, "a budget stays used up")
	}
}

func TestOnlyTimedWorkRunsOutOfTime(t *testing.T) {
	b := Budget{elapsed: 2 * MaxTime}
	require.NoError(t, b.Spend(1))
	assert.ErrorIs(t, b.Timed(func() error { return b.Spend(1) }), ErrExceeded)
}

func TestACallIsPaidAtItsWorstCost(t *testing.T) {
	costs := Costs{}.Set(Compares(0, 0), "uniq")
	list := Arguments{{Items: 100_000, Size: 100_000 * ItemSize}}
	var b Budget
	require.NoError(t, b.Call(costs, "reverse", list))
	assert.ErrorIs(t, b.Call(costs, "uniq", list), ErrExceeded)
}
