package main

import (
	"fmt"
	"maps"
)

// gatedFields corrects the +featureGate tags of k8s.io/api: it names the gates of fields that
// never carried a tag, and gives none to a field that the server keeps though its gate is off.
var gatedFields = map[string][]string{}

// gateMap knows which gates each field needs.
type gateMap struct {
	fields map[string][]string
}

// newGateMap joins the tags of all releases, since a field may have got its tag late.
func newGateMap(sources []*source) (*gateMap, error) {
	g, known := &gateMap{fields: map[string][]string{}}, map[string]bool{}
	for _, s := range sources {
		maps.Copy(g.fields, s.tags)
		maps.Copy(known, s.gates)
	}
	for field, gates := range gatedFields {
		for _, gate := range gates {
			if _, found := known[gate]; !found {
				return nil, fmt.Errorf("no release has the gate %s, given for %s", gate, field)
			}
		}
		g.fields[field] = gates
	}
	return g, nil
}

// off returns the gate that makes a release drop the field, if there is one.
// A gate that the release lacks was removed after its feature became stable.
func (g *gateMap) off(s *source, field string) string {
	gates, tagged := s.tags[field]
	if _, corrected := gatedFields[field]; corrected || !tagged {
		gates = g.fields[field]
	}
	for _, gate := range gates {
		if on, exists := s.gates[gate]; exists && !on {
			return gate
		}
	}
	return ""
}
