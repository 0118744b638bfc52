package gotemplate

import (
	"testing"

	"github.com/Masterminds/sprig/v3"
	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/support/budget"
)

func TestEachCostIsOfAFunction(t *testing.T) {
	all := sprig.TxtFuncMap()
	New(Dialect{Functions: all}, &budget.Budget{})
	// Argo CD adds these.
	all["fromYaml"], all["fromYamlArray"] = nil, nil
	for name := range costs {
		assert.Contains(t, all, name)
	}
}

func TestAnErrorHasItsLine(t *testing.T) {
	engine := New(Dialect{Functions: sprig.TxtFuncMap(), Left: "<<", Right: ">>"}, &budget.Budget{})
	_, err := engine.Execute("{{ text }}\n<< absent >>", nil)
	assert.Equal(t, &Error{Line: 2, Problem: `function "absent" not defined`}, err)
}
