package apiserver

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// explain turns the strategy's errors and warnings into faults, one to a field.
func (o *customObject) explain(errs field.ErrorList, warnings []string) {
	ofMetadata, said := map[string]field.ErrorList{}, map[string]bool{}
	for _, c := range o.settleBranches(o.complaints(errs)) {
		key := c.path.String()
		if length, found := o.metadataOwner(c.path); found {
			c.Field = c.path[length:].String()
			ofMetadata[c.path[:length].String()] = append(ofMetadata[c.path[:length].String()], c.Error)
			continue
		}
		if said[key] || o.doubts.cover(c.path, c.node != nil) {
			continue
		}
		said[key] = true
		o.faults = append(o.faults, o.schemaFault(c))
		o.upsets = append(o.upsets, c.path)
	}
	o.explainMetadata(ofMetadata, warnings)
}

// complaints gives each error its place, which the schema validator puts in the text of some.
func (o *customObject) complaints(errs field.ErrorList) []complaint {
	complaints := make([]complaint, 0, len(errs))
	for _, err := range errs {
		placed := *err
		if _, detail, found := strings.Cut(err.Detail, " in body "); found {
			placed.Detail = detail
		} else if quoted, unquotable := strconv.QuotedPrefix(err.Detail); unquotable == nil && err.Field == "<nil>" {
			placed.Field, _ = strconv.Unquote(quoted)
			placed.Detail = strings.TrimSpace(err.Detail[len(quoted):])
		} else if what, rest, found := strings.Cut(err.Detail, " value must be of type "); found && err.Field == "<nil>" {
			if o.Release < firstWithNumberRanges {
				continue
			}
			wanted, path, _ := strings.Cut(rest, " in ")
			placed.Field, placed.Detail = path, "must be within the range of "+wanted
			if what != "Checked" {
				placed.Detail = fmt.Sprintf("cannot be checked, since the schema's own bound is no %s", wanted)
			}
		}
		complaints = append(complaints, complaint{&placed, o.locate(placed.Field)})
	}
	slices.SortStableFunc(complaints, func(a, b complaint) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(b.Type, a.Type), cmp.Compare(a.Detail, b.Detail))
	})
	return complaints
}

// locate reads a path of the server's, in which a key may hold dots and brackets, by the keys that the content has.
func (o *customObject) locate(serverPath string) place {
	var path diag.Path
	var value any = o.content.Object
	for rest := strings.TrimPrefix(serverPath, "<nil>"); rest != ""; {
		bracketed := rest[0] == '['
		if bracketed || rest[0] == '.' {
			rest = rest[1:]
		}
		fields, isMap := value.(map[string]any)
		name := leadingKey(rest, fields, bracketed)
		if rest = rest[len(name):]; bracketed {
			rest = strings.TrimPrefix(rest, "]")
		}
		i, notIndex := strconv.Atoi(name)
		if isMap || notIndex != nil || !bracketed {
			path, value = path.Key(name), fields[name]
			continue
		}
		items, _ := value.([]any)
		if path, value = path.Index(i), nil; i >= 0 && i < len(items) {
			value = items[i]
		}
	}
	return place{path: path, node: o.nodeAt(path)}
}

// leadingKey returns the longest key of the map that text starts with, or else the text up to its first separator.
func leadingKey(text string, fields map[string]any, bracketed bool) string {
	separators := ".["
	if bracketed {
		separators = "]"
	}
	for end := len(text); ; {
		previous := strings.LastIndexAny(text[:end], separators)
		if _, found := fields[text[:end]]; found || previous < 0 {
			return text[:end]
		}
		end = previous
	}
}

// settleBranches folds the errors of the alternatives of anyOf and oneOf into the error of the choice itself.
func (o *customObject) settleBranches(complaints []complaint) []complaint {
	if !slices.ContainsFunc(complaints, isOfChoice) {
		return slices.DeleteFunc(complaints, isOfAllOf)
	}
	ofSchema := func(validator validation.SchemaValidator) map[string]bool {
		found := map[string]bool{}
		for _, c := range o.complaints(validation.ValidateCustomResource(nil, o.content.Object, validator)) {
			found[c.Error.Error()] = true
		}
		return found
	}
	all, unbranched := ofSchema(o.kind.validator), ofSchema(o.kind.unbranched())
	// A choice that fails at a field with a fault of its own says nothing new.
	for _, c := range complaints {
		if unbranched[c.Error.Error()] && !isOfAllOf(c) && len(c.path) > 0 && c.node != nil {
			o.upsets = append(o.upsets, c.path)
		}
	}
	return slices.DeleteFunc(complaints, func(c complaint) bool {
		if isOfChoice(c) {
			return slices.ContainsFunc(o.upsets, func(upset diag.Path) bool {
				return upset.HasPrefix(c.path) && (len(upset) == len(c.path) || constrains(o.schemaAt(c.path), upset[len(c.path)].Key))
			})
		}
		return isOfAllOf(c) || all[c.Error.Error()] && !unbranched[c.Error.Error()]
	})
}

func isOfChoice(c complaint) bool {
	return strings.Contains(c.Detail, " schema (anyOf)") || strings.Contains(c.Detail, " schema (oneOf)") || strings.HasSuffix(c.Detail, " schema (not)")
}

// isOfAllOf recognises the summary of errors that are each reported.
func isOfAllOf(c complaint) bool { return strings.HasPrefix(c.Detail, "must validate all the schemas") }

// constrains reports whether an alternative of the schema says what a field must hold.
func constrains(s *structural.Structural, key string) bool {
	return s.ValueValidation != nil && slices.ContainsFunc(slices.Concat(s.ValueValidation.AnyOf, s.ValueValidation.OneOf), func(branch structural.NestedValueValidation) bool {
		_, found := branch.Properties[key]
		return found
	})
}

// schemaFault puts a complaint into words.
func (o *customObject) schemaFault(c complaint) Fault {
	if c.Type == field.ErrorTypeDuplicate && len(c.path) > 0 && c.path[len(c.path)-1].InList && c.node != nil {
		fault := repeatedEntryFault(c.path, c.node, o.schemaAt(c.path[:len(c.path)-1]).XListMapKeys)
		if !o.ServerSide {
			fault.Reason = Invalid // Validation refuses it too.
		}
		return fault
	}
	if o.isInSecret(c.path) {
		return Fault{Reason: Invalid, Path: c.path, Message: nameOf(c.path) + " does not fit its schema", Help: "see " + o.kind.origin}
	}
	if isOfChoice(c) {
		return o.choiceFault(c)
	}
	detail, help := constraintWords(c.Detail)
	if c.Type == field.ErrorTypeTypeInvalid {
		c.Type = field.ErrorTypeInvalid
	}
	if help == "" {
		return invalidFault(o.Request, c)
	}
	name, value := subject(o.Request, c)
	return Fault{Reason: Invalid, Path: c.path, Message: sentence(name, value, "is invalid", detail), Help: help}
}

// constraintWords rewords the schema validator's own details. It gives no help for others.
func constraintWords(detail string) (reworded, help string) {
	if rest, found := strings.CutPrefix(detail, "must be of type "); found {
		format, _, _ := strings.Cut(rest, ":")
		examples := map[string]string{
			"date-time": "2006-01-02T15:04:05Z", "datetime": "2006-01-02T15:04:05Z", "date": "2006-01-02", "duration": "1h30m",
			"uri": "https://example.com/path", "email": "name@example.com", "hostname": "www.example.com",
			"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "cidr": "192.0.2.0/24", "byte": "YmFzZTY0, in base64",
		}
		if examples[format] == "" {
			return "must have the format " + format, "write it in that format"
		}
		return "must have the format " + format, "write it as " + examples[format]
	}
	helps := [...]struct{ prefix, help string }{
		{"should match", "change it to fit the pattern"},
		{"should be greater", "raise the value"},
		{"should be less", "lower the value"},
		{"must be within the range", "use a number nearer to zero"},
		{"should be a multiple", "round it to such a multiple"},
		{"should be at least", "lengthen it"},
		{"should have at least", "add what it lacks"},
		{"cannot be checked", "correct the minimum, maximum or multipleOf in the CRD"},
	}
	for _, h := range helps {
		if strings.HasPrefix(detail, h.prefix) {
			return strings.Replace(detail, "should ", "must ", 1), h.help
		}
	}
	return detail, ""
}

// choiceFault spells out the usual choice, which is among required fields.
func (o *customObject) choiceFault(c complaint) Fault {
	fault := Fault{Reason: Invalid, Path: c.path}
	keyword, amount := "anyOf", "at least"
	constraints := cmp.Or(o.schemaAt(c.path).ValueValidation, &structural.ValueValidation{})
	branches := constraints.AnyOf
	switch {
	case strings.Contains(c.Detail, "(not)"):
		fault.Message, fault.Help = nameOf(c.path)+" has a form that its schema rules out", "see the schema's not, in "+o.kind.origin
		if constraints.Not != nil && requiredOnly(*constraints.Not) != "" {
			fault.Message, fault.Help = nameOf(c.path)+" must not have "+requiredOnly(*constraints.Not), "delete one of those fields"
		}
		return fault
	case strings.Contains(c.Detail, "(oneOf)"):
		keyword, amount, branches = "oneOf", "exactly", constraints.OneOf
	}
	choices := make([]string, len(branches))
	for i, branch := range branches {
		choices[i] = requiredOnly(branch)
	}
	if len(choices) == 0 || slices.Contains(choices, "") || c.node.Kind() != tree.Map {
		name, value := subject(o.Request, c)
		fault.Message = sentence(name, value, "", fmt.Sprintf("must fit %s one of the forms that its schema allows", amount))
		fault.Help = fmt.Sprintf("see the schema's %s, in %s", keyword, o.kind.origin)
		return fault
	}
	fault.Message, fault.Help = fmt.Sprintf("%s must have %s one of: %s", nameOf(c.path), amount, strings.Join(choices, ", ")), "add one of them"
	if strings.Contains(c.Detail, "valid alternatives") {
		fault.Help = "keep only one of them"
	}
	return fault
}

// requiredOnly names the fields that an alternative requires, if it asks nothing else.
func requiredOnly(branch structural.NestedValueValidation) string {
	if len(branch.Properties)+len(branch.AllOf)+len(branch.AnyOf)+len(branch.OneOf) > 0 || branch.Not != nil {
		return ""
	}
	return strings.Join(branch.Required, " with ")
}
