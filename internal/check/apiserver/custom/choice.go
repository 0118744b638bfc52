package custom

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/explain"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// A choice is a schema's anyOf, oneOf or not. One that fails is one fault, which names the alternatives.

func isOfChoice(c explain.Error) bool {
	return slices.Contains([]cause.Cause{cause.NoneOfAnyOf, cause.NoneOfOneOf, cause.SeveralOfOneOf, cause.MatchesNot}, c.Cause)
}

// isOfAllOf recognises the summary of errors that are each reported.
func isOfAllOf(c explain.Error) bool { return c.Cause == cause.AllOf }

// settleBranches folds the errors of the alternatives of anyOf and oneOf into the error of the choice itself.
func (o *object) settleBranches(errs []explain.Error) []explain.Error {
	errs = slices.DeleteFunc(errs, isOfAllOf)
	if !slices.ContainsFunc(errs, isOfChoice) {
		return errs
	}
	textOf := func(c explain.Error) string { return c.Field + "\x00" + c.ErrorBody() }
	ofSchema := func(validator validation.SchemaValidator) map[string]bool {
		found := map[string]bool{}
		for _, c := range o.locateAll(validation.ValidateCustomResource(nil, o.content.Object, validator)) {
			found[textOf(c)] = true
		}
		return found
	}
	all, unbranched := ofSchema(o.kind.validator), ofSchema(o.kind.unbranched())
	for _, c := range errs {
		if unbranched[textOf(c)] && len(c.Path) > 0 && c.Node != nil {
			o.faultyPaths = append(o.faultyPaths, c.Path)
		}
	}
	faultyWithin := o.faultyPathsByPrefix()
	return slices.DeleteFunc(errs, func(c explain.Error) bool {
		if !isOfChoice(c) {
			return all[textOf(c)] && !unbranched[textOf(c)]
		}
		// A choice within an alternative is part of the outer one. One that fails at a field with a fault of its own says nothing new.
		alternatives := o.alternativesOf(c)
		return alternatives == nil || slices.ContainsFunc(faultyWithin[c.Path.String()], func(faulty diag.Path) bool {
			return len(faulty) == len(c.Path) || slices.ContainsFunc(alternatives, func(a alternative) bool {
				_, constrained := a.Properties[faulty[len(c.Path)].Key]
				return constrained
			})
		})
	})
}

// faultyPathsByPrefix lists the faulty paths under each path that leads to them.
func (o *object) faultyPathsByPrefix() map[string][]diag.Path {
	within := map[string][]diag.Path{}
	for _, faulty := range o.faultyPaths {
		for length := range len(faulty) + 1 {
			prefix := faulty[:length].String()
			within[prefix] = append(within[prefix], faulty)
		}
	}
	return within
}

type alternative = structural.NestedValueValidation

// alternativesOf returns those of the choice that failed, or nil if it is itself within an alternative.
// Of several choices at one field, it takes the first that the fields which are set do not settle.
func (o *object) alternativesOf(c explain.Error) (found []alternative) {
	for _, constraints := range constraintsAt(o.kind.structure, c.Path) {
		alternatives := constraints.OneOf
		switch {
		case c.Cause == cause.NoneOfAnyOf:
			alternatives = constraints.AnyOf
		case c.Cause == cause.MatchesNot && constraints.Not == nil:
			continue
		case c.Cause == cause.MatchesNot:
			alternatives = []alternative{*constraints.Not}
		}
		if len(alternatives) == 0 {
			continue
		}
		if chosen := len(chosenIn(c.Node, alternatives)); (chosen > 0) == (c.Cause == cause.MatchesNot) || chosen > 1 && c.Cause != cause.NoneOfAnyOf {
			return alternatives
		}
		if found == nil {
			found = alternatives
		}
	}
	return found
}

// constraintsAt returns all that a value must satisfy whatever alternatives hold: its own schema's, and those under an allOf.
func constraintsAt(s *structural.Structural, path diag.Path) (all []*structural.ValueValidation) {
	var collect func(constraints *structural.ValueValidation, rest diag.Path)
	var descend func(nested *alternative, rest diag.Path)
	collect = func(constraints *structural.ValueValidation, rest diag.Path) {
		if len(rest) == 0 {
			all = append(all, constraints)
		}
		for i := range constraints.AllOf {
			descend(&constraints.AllOf[i], rest)
		}
	}
	descend = func(nested *alternative, rest diag.Path) {
		if collect(&nested.ValueValidation, rest); len(rest) == 0 {
			return
		}
		if property, found := nested.Properties[rest[0].Key]; found {
			descend(&property, rest[1:])
		} else if rest[0].InList && nested.Items != nil {
			descend(nested.Items, rest[1:])
		}
	}
	for ; s != nil; path = path[1:] {
		if s.ValueValidation != nil {
			collect(s.ValueValidation, path)
		}
		if len(path) == 0 {
			break
		}
		s = stepSchema(s, path[0])
	}
	return all
}

// chosenIn returns the alternatives that require fields, all of which the node has.
func chosenIn(node *tree.Node, alternatives []alternative) []alternative {
	return slices.DeleteFunc(slices.Clone(alternatives), func(a alternative) bool {
		return len(a.Required) == 0 || slices.ContainsFunc(a.Required, func(key string) bool { return !node.Get(key).IsSet() })
	})
}

func (o *object) choiceFault(c explain.Error) api.Fault {
	fault, alternatives := api.Fault{Reason: api.Invalid, Finding: diag.Finding{Path: c.Path}}, o.alternativesOf(c)
	name, value := explain.Subject(o.Request, c)
	names := describeEach(alternatives)
	keyword, amount := "oneOf", "exactly"
	if c.Cause == cause.NoneOfAnyOf {
		keyword, amount = "anyOf", "at least"
	}
	switch isMap := c.Node.Kind() == tree.Map; {
	case c.Cause == cause.MatchesNot && names != nil && isMap:
		fault.Message, fault.Help = name+" must not have "+names[0], "delete one of those fields"
	case c.Cause == cause.MatchesNot && names != nil:
		fault.Message, fault.Help = explain.Sentence(name, value, "", "must not be "+names[0]), "use another value"
	case c.Cause == cause.MatchesNot:
		fault.Message, fault.Help = name+" has a form that its schema rules out", "see the schema's not, in "+o.kind.origin
	case names == nil:
		fault.Message = explain.Sentence(name, value, "", fmt.Sprintf("must fit %s one of the %d forms that its schema allows", amount, len(alternatives)))
		fault.Help = fmt.Sprintf("see the schema's %s, in %s", keyword, o.kind.origin)
	case isMap:
		fault.Message, fault.Help = fmt.Sprintf("%s must have %s one of: %s", name, amount, strings.Join(names, ", ")), choiceHelp(c, alternatives, names)
	default:
		fault.Message = explain.Sentence(name, value, "", fmt.Sprintf("must be %s one of: %s", amount, strings.Join(names, ", ")))
		fault.Help = "write it as " + strings.Join(names, " or ")
	}
	return fault
}

func choiceHelp(c explain.Error, alternatives []alternative, names []string) string {
	help, chosen := "set "+strings.Join(names, " or "), chosenIn(c.Node, alternatives)
	if c.Cause == cause.SeveralOfOneOf || c.Cause == cause.NoneOfOneOf && len(chosen) > 1 && !slices.ContainsFunc(chosen, constrainsFields) {
		return help + ": keep only one"
	}
	if len(chosen) == 1 {
		if extra := slices.DeleteFunc(ruledOutBy(chosen[0]), func(key string) bool { return !c.Node.Get(key).IsSet() }); len(extra) > 0 {
			return fmt.Sprintf("%s; %s does not go with %s", help, strings.Join(extra, " or "), strings.Join(chosen[0].Required, " and "))
		}
	}
	return help
}

func constrainsFields(a alternative) bool { return len(a.Properties) > 0 }

// ruledOutBy lists the fields that an alternative forbids, each by itself.
func ruledOutBy(a alternative) (keys []string) {
	if a.Not == nil {
		return nil
	}
	for _, forbidden := range append([]alternative{*a.Not}, a.Not.AnyOf...) {
		if len(forbidden.Required) == 1 {
			keys = append(keys, forbidden.Required[0])
		}
	}
	return keys
}

// describeEach names the alternatives, or returns nil if one has no short description.
func describeEach(alternatives []alternative) (names []string) {
	for _, a := range alternatives {
		name := describe(a)
		if name == "" {
			return nil
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// describe names an alternative by what sets it apart: its fields, or what it asks of a value.
func describe(a alternative) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(a.Properties)) {
		if value := describe(a.Properties[key]); value != "" {
			parts = append(parts, key+" as "+value)
		}
	}
	for _, key := range a.Required {
		if describe(a.Properties[key]) == "" {
			parts = append(parts, key)
		}
	}
	parts = slices.Concat(parts, describeValue(a.ValueValidation), describeEach(a.AllOf))
	for _, inner := range [][]alternative{a.AnyOf, a.OneOf} {
		if names := describeEach(inner); names != nil {
			parts = append(parts, "("+strings.Join(names, " or ")+")")
		}
	}
	if len(parts) == 0 && a.Not != nil {
		if names := describeEach(slices.Concat(a.Not.AnyOf, a.Not.OneOf)); names != nil {
			return "none of them"
		} else if name := describe(*a.Not); name != "" {
			return "not " + name
		}
	}
	return strings.Join(parts, " with ")
}

func describeValue(v structural.ValueValidation) (parts []string) {
	var values []string
	for _, value := range v.Enum {
		values = append(values, fmt.Sprint(value.Object))
	}
	if values != nil {
		parts = append(parts, strings.Join(values, "|"))
	}
	if v.Format != "" {
		parts = append(parts, "the format "+v.Format)
	}
	if v.Pattern != "" {
		parts = append(parts, "a match of '"+v.Pattern+"'")
	}
	return slices.Concat(parts, describeRange(v.Minimum, v.Maximum, ""), describeRange(v.MinLength, v.MaxLength, " characters"),
		describeRange(v.MinItems, v.MaxItems, " items"), describeRange(v.MinProperties, v.MaxProperties, " fields"))
}

func describeRange[T int64 | float64](low, high *T, unit string) []string {
	switch {
	case low != nil && high != nil:
		return []string{fmt.Sprint(*low, " to ", *high, unit)}
	case low != nil:
		return []string{fmt.Sprint("at least ", *low, unit)}
	case high != nil:
		return []string{fmt.Sprint("at most ", *high, unit)}
	}
	return nil
}
