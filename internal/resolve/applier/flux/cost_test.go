package flux

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/support/budget"
)

func TestSubstitutionIsPaidForBeforehand(t *testing.T) {
	pay := func(value, text string) error {
		v := &variables{ByName: map[string]variable{"A": {Value: value}}}
		return (&substitution{variables: v}).pay(text)
	}
	long := strings.Repeat("a", 100_000)
	assert.NoError(t, pay("example.com", strings.Repeat("host: ${A//./-} ${A%%.*} ${B:=${A}}\n", 1000)))
	assert.NoError(t, pay(long, "ca: ${A//a/b}"))

	nested := strings.Repeat("${A//a/", 9) + "${A}" + strings.Repeat("}", 9)
	assert.ErrorIs(t, pay("aaaaaaaaaa", nested), budget.ErrExceeded)
	assert.ErrorIs(t, pay(long, "${A##*b}"), budget.ErrExceeded)
	assert.ErrorIs(t, pay(long, strings.Repeat("${A}", 2000)), budget.ErrExceeded)
}
