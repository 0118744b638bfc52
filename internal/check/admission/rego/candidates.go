package rego

import (
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// keyIndex holds the positions of an inventory's entries, by the hashes of their keys in one join.
type keyIndex struct {
	byHash map[int][]int
	// unknown holds the entries whose keys are not all known.
	unknown []int
}

// visible returns the part of the input's inventory that can matter to a rule.
func (p *Program) visible(j *join, in Input) *Inventory {
	if in.Inventory == nil {
		return nil
	}
	if j == nil {
		return in.Inventory.where(in.Sees)
	}
	hashes, known := p.keys(j.inputKeys, Input{Review: in.Review, Parameters: in.Parameters})
	if !known {
		return in.Inventory.where(in.Sees)
	}
	index := in.Inventory.indexes.Get(j, func() keyIndex { return p.index(j, in) })
	positions := slices.Clone(index.unknown)
	for _, hash := range hashes {
		positions = append(positions, index.byHash[hash]...)
	}
	slices.Sort(positions)
	return in.Inventory.at(slices.Compact(positions), in.Sees)
}

// index takes any input, since an entry's keys do not depend on it.
func (p *Program) index(j *join, in Input) keyIndex {
	all, index := in.Inventory, keyIndex{byHash: map[int][]int{}}
	for i := range all.entries() {
		in.Inventory = all.at([]int{i}, nil)
		hashes, known := p.keys(j.entryKeys, in)
		if !known {
			index.unknown = append(index.unknown, i)
		}
		for _, hash := range hashes {
			index.byHash[hash] = append(index.byHash[hash], i)
		}
	}
	return index
}

// keys returns the hashes of what a query binds result to. Equal values have equal hashes.
func (p *Program) keys(query ast.Body, in Input) (hashes []int, known bool) {
	trace, err := p.run(query, in, func(query *topdown.Query, _ *tracer) error {
		return query.Iter(context.Background(), func(bindings topdown.QueryResult) error {
			hashes = append(hashes, bindings[result].Hash())
			return nil
		})
	})
	slices.Sort(hashes)
	return slices.Compact(hashes), err == nil && trace.unknown == ""
}
