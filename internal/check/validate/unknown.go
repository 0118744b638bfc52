package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// An object with unknown values is validated several times, with different placeholders
// in their place. A fault counts only if it shows, in the same words, with them all.

// form is the kind of value that stands in for an unknown one.
type form uint8

// The forms, in the order that they are tried.
const (
	// asWord is also valid base64.
	asWord form = iota
	asNumber
	asBoolean
	asNull
)

// maxTrials bounds how many of a field's choices are tried.
const maxTrials = 6

// placeholder is what takes the place of one unknown value.
type placeholder struct {
	Path diag.Path
	Form form
	// Choices are the only values that the field takes, if it has such a list.
	Choices []string
}

// placeholdersOf returns placeholders that suit the types of their fields.
func (s *Server) placeholdersOf(t *target.Sync, o *target.Object) []placeholder {
	return s.placeholders.Get(o, func() []placeholder {
		return stored(s, fittedPlaceholders, t, o, func() []placeholder { return fitPlaceholders(s.asWritten(t, o), o) })
	})
}

// fitPlaceholders takes for each value the first form that the server accepts, or else the first of the right type.
func fitPlaceholders(request apiserver.Request, o *target.Object) []placeholder {
	best, open := make([]placeholder, len(o.Unknown)), map[int]bool{}
	for i, path := range o.Unknown {
		best[i], open[i] = placeholder{Path: path, Form: asNull}, true
	}
	for next := asWord; next < asNull && len(open) > 0; next++ {
		tried := slices.Clone(best)
		for i := range open {
			tried[i].Form = next
		}
		request.Object = withPlaceholders(o.Tree(), tried, 0)
		faults := map[string]apiserver.Fault{}
		for _, fault := range apiserver.Create(request).Faults {
			if fault.Reason == apiserver.WrongType || fault.Reason == apiserver.Invalid {
				faults[fault.Path.String()] = fault
			}
		}
		for i := range open {
			switch fault, refused := faults[tried[i].Path.String()]; {
			case !refused || len(fault.Choices) > 0:
				best[i] = placeholder{tried[i].Path, next, fault.Choices}
				delete(open, i)
			case fault.Reason == apiserver.Invalid && best[i].Form == asNull:
				best[i].Form = next
			}
		}
	}
	return best
}

// withPlaceholders changes a tree that nobody else has seen. In one trial, a variable has one value throughout.
func withPlaceholders(root *tree.Node, placeholders []placeholder, trial int) *tree.Node {
	ordinals := map[string]int{}
	ordinal := func(placeholder string) int {
		ordinals[placeholder] = cmp.Or(ordinals[placeholder], len(ordinals)+1)
		return ordinals[placeholder] + 50*(trial%2)
	}
	for _, s := range placeholders {
		switch node := root.At(s.Path); {
		case node == nil:
		case slices.Equal(s.Path, manifest.AtSOPS) || manifest.Placeholder.MatchString(node.Key):
			parent := root.At(s.Path[:len(s.Path)-1])
			*parent = *parent.Filter(func(field *tree.Node) bool { return field != node })
		default:
			if value, err := tree.From(s.value(node.Text, trial, ordinal)); err == nil {
				replaceValue(node, value)
			}
		}
	}
	return root
}

func replaceValue(node, value *tree.Node) {
	key, start, valueStart := node.Key, node.Start, node.ValueStart
	*node = *value
	node.Key, node.Start, node.ValueStart = key, start, valueStart
}

func (s placeholder) value(text string, trial int, ordinal func(text string) int) any {
	fill := func(format string) string {
		spell := func(placeholder string) string { return fmt.Sprintf(format, ordinal(placeholder)) }
		if !manifest.Placeholder.MatchString(text) {
			return spell(text)
		}
		return manifest.Placeholder.ReplaceAllStringFunc(text, spell)
	}
	switch {
	case len(s.Choices) > 0:
		return s.Choices[trial%len(s.Choices)]
	case s.Form == asWord:
		return fill("v%03d")
	case s.Form == asNumber:
		if number, err := strconv.Atoi(fill("%d")); err == nil {
			return number
		}
		return fill("%d")
	case s.Form == asBoolean:
		return trial%2 == 0
	default:
		return nil
	}
}

// validateWithUnknowns returns the part of an answer that does not rest on the object's unknown values.
func (s *Server) validateWithUnknowns(
	t *target.Sync, o *target.Object, answer func(apiserver.Request) apiserver.Verdict,
) apiserver.Verdict {
	verdict := answer(s.Request(t, o))
	if len(o.Unknown) == 0 {
		return verdict
	}
	verdict.Faults = slices.DeleteFunc(verdict.Faults, func(f apiserver.Fault) bool { return restsOn(o.Unknown, f) })
	placeholders, trials := s.placeholdersOf(t, o), 2
	for _, placeholder := range placeholders {
		trials = max(trials, min(len(placeholder.Choices), maxTrials))
	}
	for trial := 1; trial < trials && len(verdict.Faults) > 0; trial++ {
		request, again := s.asWritten(t, o), map[[2]string]bool{}
		request.Object = withPlaceholders(request.Object, placeholders, trial)
		for _, f := range answer(request).Faults {
			again[[2]string{f.Path.String(), f.Message}] = true
		}
		verdict.Faults = slices.DeleteFunc(verdict.Faults, func(f apiserver.Fault) bool { return !again[[2]string{f.Path.String(), f.Message}] })
	}
	return verdict
}

// restsOn reports whether other values in the unknown fields could fix the fault.
func restsOn(unknown manifest.Unknown, f apiserver.Fault) bool {
	switch f.Reason {
	case apiserver.UnknownField, apiserver.Dropped, apiserver.TooLarge, apiserver.Internal:
		return false
	case apiserver.Invalid:
		if mayNameUnknownEntry(unknown, f.Path) {
			return true
		}
		// A rule across fields is reported at their parent.
		return unknown.Touches(f.Path) && (!f.OnKey || unknown.Covers(f.Path[:len(f.Path)-1]))
	default:
		return unknown.Covers(f.Path)
	}
}

// declaredIn gives, for a list of a Pod whose entries name those of another, that other list.
var declaredIn = map[string]string{"volumeMounts": "volumes", "volumeDevices": "volumes", "claims": "resourceClaims"}

// mayNameUnknownEntry reports whether a field names an entry of a list in which some name is unknown.
func mayNameUnknownEntry(unknown manifest.Unknown, path diag.Path) bool {
	listOfName := func(path diag.Path) string {
		if len(path) < 3 || path[len(path)-1].Key != "name" {
			return ""
		}
		return path[len(path)-3].Key
	}
	list, refers := declaredIn[listOfName(path)]
	return refers && slices.ContainsFunc(unknown, func(other diag.Path) bool { return listOfName(other) == list })
}

// assumeUnchanged gives the old object the new one's values wherever either is unknown. It changes old.
func assumeUnchanged(old, updated *tree.Node, unknown manifest.Unknown) *tree.Node {
	for _, path := range unknown {
		switch before, after := old.At(path), updated.At(path); {
		case before != nil && after != nil:
			replaceValue(before, after)
		case before != nil:
			replaceValue(before, &tree.Node{})
		}
	}
	return old.Filter(func(field *tree.Node) bool { return field.Kind() != tree.Absent })
}
