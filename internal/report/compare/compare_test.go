package compare

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/diag"
)

func TestAFindingIsTheSameWhereverItMoves(t *testing.T) {
	twin := func(file string, line int, message string) diag.Finding {
		related := diag.Related{Location: diag.Location{File: file, Range: diag.Range{Line: line}}}
		return diag.Finding{Message: message, Related: []diag.Related{related}}
	}
	port := func(index int, message string) diag.Finding {
		return diag.Finding{Message: message, Path: diag.At("ports").Index(index)}
	}
	named := func(name string) diag.Finding {
		return diag.Finding{Message: name + " is too long", Resource: &diag.Resource{Name: name}}
	}
	for name, c := range map[string]struct {
		before, after diag.Finding
		isNew         bool
	}{
		"the other place moves": {twin("a.yaml", 1, "is in a.yaml:1"), twin("b.yaml", 12, "is in b.yaml:12"), false},
		"the entry moves":       {port(0, "ports[0] is -1"), port(1, "ports[1] is -1"), false},
		"the hash changes":      {named("m-245bcdfghk"), named("m-t45bcdfghk"), false},
		"the value changes":     {port(0, "ports[0] is -1"), port(0, "ports[0] is -2"), true},
		"the name changes":      {named("m-production"), named("m-experiment"), true},
	} {
		base := &Sync{Findings: []diag.Finding{c.before}}
		head := &Sync{Findings: []diag.Finding{c.after, c.after}, Earlier: base}
		// One finding of the base hides only one.
		assert.Equal(t, c.isNew, len(New([]*Sync{head}, []*Sync{base})[0]) == 2, name)
		assert.NotEmpty(t, New([]*Sync{head}, []*Sync{base})[0], name)
	}
}
