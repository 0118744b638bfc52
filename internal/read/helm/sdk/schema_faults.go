package sdk

import (
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// causesOf goes down through allOf, $ref and the like to the values that are wrong.
func (s *schema) causesOf(e *jsonschema.ValidationError) (faults []Fault) {
	fault := Fault{Cause: SchemaRefuses, Keys: e.InstanceLocation}
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.AllOf, *kind.Reference:
		for _, cause := range e.Causes {
			faults = append(faults, s.causesOf(cause)...)
		}
		return faults
	case *kind.AnyOf, *kind.OneOf:
		if len(e.Causes) > 0 {
			return s.nearestAlternative(e)
		}
	case *kind.AdditionalProperties:
		for _, key := range k.Properties {
			fault.Keys = append(slices.Clip(e.InstanceLocation), key)
			fault.OnKey, fault.Words = true, "it has no such key"
			faults = append(faults, fault)
		}
		return faults
	}
	switch e.ErrorKind.(type) {
	case *kind.OneOf, *kind.Not, *kind.FalseSchema:
		if len(s.unavailable) > 0 {
			// The schema that takes anything may be the cause.
			return nil
		}
	}
	fault.Words, fault.NeedsValue = describe(e.ErrorKind)
	return []Fault{fault}
}

// nearestAlternative returns the faults under the alternative that has the values' type, and that they fit best.
func (s *schema) nearestAlternative(e *jsonschema.ValidationError) (best []Fault) {
	var wrongType kind.Type
	found := false
	for _, alternative := range e.Causes {
		wrong, isType := alternative.ErrorKind.(*kind.Type)
		if isType && len(alternative.InstanceLocation) == len(e.InstanceLocation) {
			wrongType.Got, wrongType.Want = wrong.Got, append(wrongType.Want, wrong.Want...)
		} else if faults := s.causesOf(alternative); !found || isNearer(faults, best) {
			best, found = faults, true
		}
	}
	if !found {
		return s.causesOf(&jsonschema.ValidationError{InstanceLocation: e.InstanceLocation, ErrorKind: &wrongType})
	}
	for i := range best {
		best[i].Conditional = true
	}
	return best
}

func isNearer(a, b []Fault) bool {
	depth := func(faults []Fault) (deepest int) {
		for _, fault := range faults {
			deepest = max(deepest, len(fault.Keys))
		}
		return deepest
	}
	return len(a) < len(b) || len(a) == len(b) && depth(a) > depth(b)
}

var english = message.NewPrinter(language.English)

// describe never quotes the value, which may be meant for a Secret.
func describe(wrong jsonschema.ErrorKind) (words string, needsValue bool) {
	switch k := wrong.(type) {
	case *kind.Required, *kind.DependentRequired, *kind.Dependency:
		return k.LocalizedString(english), true
	case *kind.Type:
		return k.LocalizedString(english), k.Got == "null"
	case *kind.Enum:
		return k.LocalizedString(english), k.Got == "" || k.Got == nil
	case *kind.MinItems:
		return k.LocalizedString(english), k.Got == 0
	case *kind.MinProperties:
		return k.LocalizedString(english), k.Got == 0
	case *kind.Const, *kind.MaxItems, *kind.MaxProperties, *kind.UniqueItems, *kind.PropertyNames:
		return k.LocalizedString(english), false
	case *kind.Pattern:
		return "it does not match the pattern " + k.Want, k.Got == ""
	case *kind.Format:
		return "it is not a valid " + k.Want, k.Got == ""
	case *kind.MinLength:
		return english.Sprintf("it needs at least %d characters", k.Want), k.Got == 0
	case *kind.MaxLength:
		return english.Sprintf("it may have at most %d characters", k.Want), false
	case *kind.Minimum:
		return "the minimum is " + k.Want.RatString(), false
	case *kind.Maximum:
		return "the maximum is " + k.Want.RatString(), false
	case *kind.FalseSchema, *kind.Not:
		return "it is not allowed here", false
	default:
		return "it does not meet " + strings.Join(k.KeywordPath(), "."), false
	}
}
