package analysis

import (
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/target"
)

const (
	// MaxListed is how many objects a message names, and MaxCounted how many it counts.
	MaxListed  = 3
	MaxCounted = 1000
)

// ListPlaced names some of the copies, and counts the rest.
func (p *Pass) ListPlaced(indexes []int) string {
	var names []string
	for _, i := range indexes[:min(len(indexes), MaxListed)] {
		names = append(names, p.Placed[i].ID().String())
	}
	switch rest := len(indexes) - len(names); {
	case len(indexes) >= MaxCounted-1:
		return strings.Join(names, ", ") + " and many more"
	case rest > 0:
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), rest)
	}
	return strings.Join(names, ", ")
}

// AndItsDependents ends a message on a skipped copy with what is skipped for its sake.
func (p *Pass) AndItsDependents(i int) string {
	if behind := p.Plan().Dependents([]int{i}, MaxCounted)[1:]; len(behind) > 0 {
		return ", and with it what depends on it: " + p.ListPlaced(behind)
	}
	return ""
}

// EachLive visits the copies that would update a live object.
func (p *Pass) EachLive(visit func(i int, c target.PlacedObject, live *manifest.Object)) {
	if !p.KnowsPast() {
		return
	}
	for i, c := range p.Placed {
		if live := p.LiveOf(c); live != nil {
			visit(i, c, live)
		}
	}
}
