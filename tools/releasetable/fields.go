package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/release"
)

// leaves are the named types that decode themselves.
var leaves = map[string]release.Type{
	"api.resource.Quantity":   release.Quantity,
	"util.intstr.IntOrString": release.IntOrString,
	"meta.v1.Time":            release.Time,
	"meta.v1.MicroTime":       release.MicroTime,
}

// row is a line of the table, less its releases.
type row struct{ name, rest string }

type fieldCollector struct {
	*source
	gates *gateMap
	rows  map[release.Type]map[row]release.Set
	seen  map[release.Type]bool
}

// fieldsTable lists the fields of each structure that an appliable kind reaches.
func fieldsTable(sources []*source, kinds []release.Kind) (string, error) {
	gates, err := newGateMap(sources)
	if err != nil {
		return "", err
	}
	c := fieldCollector{gates: gates, rows: map[release.Type]map[row]release.Set{}}
	for _, c.source = range sources {
		c.seen = map[release.Type]bool{}
		for _, kind := range kinds {
			if kind.Exists.Has(c.minor) && kind.Appliable {
				c.addStructure(kind.Type)
			}
		}
	}
	var table strings.Builder
	for _, structure := range slices.Sorted(maps.Keys(c.rows)) {
		rows := c.rows[structure]
		table.WriteString("\n" + string(structure) + "\n")
		for _, r := range slices.SortedFunc(maps.Keys(rows), func(a, b row) int {
			return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(rows[a].First(), rows[b].First()))
		}) {
			table.WriteString(r.name + " " + rows[r].String() + " " + r.rest + "\n")
		}
	}
	return table.String(), nil
}

func (c *fieldCollector) addStructure(structure release.Type) {
	if c.seen[structure] {
		return
	}
	c.seen[structure] = true
	if c.rows[structure] == nil {
		c.rows[structure] = map[row]release.Set{}
	}
	for name, property := range c.schemas[string(structure)].Properties {
		r := row{name, string(c.typeOf(property)) + listKeys(property)}
		if value := string(property.Default); value != "" && value[0] != '{' {
			r.rest += " default=" + strings.Trim(value, `"`)
		}
		if c.minor == 30 && structure == "core.v1.LocalObjectReference" {
			r.rest += " default=" // A patch of 1.30 added it.
		}
		off, on := c.gates.of(c.source, string(structure)+"."+name)
		r.rest += word("off", strings.Join(off, ",")) + word("on", strings.Join(on, ","))
		c.rows[structure][r] = c.rows[structure][r].With(c.minor)
	}
}

// typeOf also adds the structures that it meets.
func (c *fieldCollector) typeOf(s *openAPISchema) release.Type {
	switch {
	case len(s.AllOf) == 1:
		return c.typeOf(s.AllOf[0])
	case s.Ref != "":
		return c.namedType(shortName(s.Ref))
	case s.Type == "array":
		return "[]" + c.typeOf(s.Items)
	case s.AdditionalProperties != nil:
		return "{}" + c.typeOf(s.AdditionalProperties)
	case s.Format == "byte":
		return release.Bytes
	case s.Format == "int32":
		return release.Int32
	}
	types := map[string]release.Type{"string": release.String, "boolean": release.Bool, "integer": release.Int64, "number": release.Number}
	return cmp.Or(types[s.Type], release.Any)
}

func (c *fieldCollector) namedType(name string) release.Type {
	if leaf, found := leaves[name]; found {
		return leaf
	}
	if len(c.schemas[name].Properties) == 0 {
		return c.typeOf(c.schemas[name])
	}
	c.addStructure(release.Type(name))
	return release.Type(name)
}

// listKeys follows server-side apply, which falls back on the patch strategy of a list that has no type.
func listKeys(s *openAPISchema) string {
	merged := s.Type == "array" && s.ListType == "" && strings.Contains(s.PatchStrategy, "merge")
	switch {
	case s.ListType == "map":
		return fmt.Sprintf(" keys=%s", strings.Join(s.ListMapKeys, ","))
	case merged && s.PatchMergeKey != "":
		return " keys=" + s.PatchMergeKey
	case merged || s.ListType == "set":
		return " set"
	}
	return ""
}
