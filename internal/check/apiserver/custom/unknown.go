package custom

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/nearest"
)

// maxGuesses is how many faults of an object get a guess, since each looks at all the fields nearby.
const maxGuesses = 100

// unknownField reports a field of the map in hand that its schema lacks, and tells what becomes of it.
func (o *object) unknownField(parent, n *tree.Node, s *structural.Structural, r inherited, isResource bool) api.Reason {
	path, owner := o.path.Key(n.Key), o.GVK.Kind
	if len(o.path) > 0 {
		owner = api.NameOf(o.path)
	}
	fault := api.Fault{Reason: api.UnknownField, Finding: diag.Finding{
		Path: path, Message: fmt.Sprintf("unknown field %q in %s", n.Key, owner),
	}}
	if o.ServerSide && (r.tolerates || len(s.Properties) == 0 && !isResource) {
		if r.discarded || !api.IsScalar(n) && len(n.Children) == 0 {
			return api.Dropped // Nothing is lost.
		}
		fault.Reason, fault.Message = api.Dropped, fault.Message+"; the server drops it here in silence"
	}

	var meant diag.Path
	var guess string
	if len(o.faults) < maxGuesses {
		meant, guess = o.meaningOf(parent, n, s, isResource)
	}
	// Beside the field that it resembles, it is more likely to be another one.
	isAnother := meant != nil && o.nodeAt(meant) != nil && !nearest.IsOneTypo(n.Key, meant[len(meant)-1].Key)
	fault.Misspelt = guess != "" && !isAnother
	switch {
	case guess != "":
		fault.Help = fmt.Sprintf("%s If not, %s may be older than this resource", guess, o.kind.origin)
	case len(s.Properties) == 0:
		fault.Help = fmt.Sprintf("delete it, or declare it in %s, which gives %s no fields", o.kind.origin, owner)
	default:
		fault.Help = fmt.Sprintf("delete it, or update %s, which may be older than this resource", o.kind.origin)
	}
	o.faults = append(o.faults, fault)

	// A warning must not hide an error, nor a guess a field that is written.
	if fault.Reason == api.UnknownField {
		o.masked.Add(o.path, decode.Field)
		if len(parent.Children) == 1 {
			o.masked.Add(o.path, decode.MissingFields)
		}
		if meant != nil && o.nodeAt(meant) == nil {
			o.masked.AddUnknown(meant)
			o.faultyPaths = append(o.faultyPaths, meant)
			o.withdrawEmptied(meant[:len(meant)-1])
		}
	}
	return fault.Reason
}

// withdrawEmptied withdraws the fault of a map that is null because its only field has slipped out, just below it.
func (o *object) withdrawEmptied(path diag.Path) {
	if last := len(o.faults) - 2; last >= 0 && o.nodeAt(path).Kind() == tree.Null && o.faults[last].Reason == api.WrongType && slices.Equal(o.faults[last].Path, path) {
		o.faults = slices.Delete(o.faults, last, last+1)
	}
}

// meaningOf guesses which field an unknown one was meant to be: a required one of that
// name nearby, one spelt much alike, or any of that name nearby.
func (o *object) meaningOf(parent, n *tree.Node, s *structural.Structural, isResource bool) (meant diag.Path, guess string) {
	candidates := slices.DeleteFunc(o.neighbours(parent, s), func(place diag.Path) bool {
		_, declared := o.schemaAt(place).Properties[n.Key]
		return !declared || o.nodeAt(place.Key(n.Key)) != nil
	})
	missed := slices.IndexFunc(candidates, func(place diag.Path) bool {
		constraints := o.schemaAt(place).ValueValidation
		return o.nodeAt(place) != nil && constraints != nil && slices.Contains(constraints.Required, n.Key)
	})
	names := slices.Sorted(maps.Keys(s.Properties))
	if isResource {
		names = append(names, "apiVersion", "kind", "metadata")
	}
	if right, found := nearest.To(n.Key, names); found && missed < 0 {
		return o.path.Key(right), "did you mean " + right + "?"
	}
	if right, found := o.similarRequired(parent, n, s); found && missed < 0 {
		return o.path.Key(right), "did you mean " + right + "?"
	}
	if isResource && slices.Contains([]string{"name", "namespace", "labels", "annotations"}, n.Key) {
		return nil, "does it belong in metadata?"
	}
	if len(candidates) == 0 {
		return nil, ""
	}
	place := candidates[max(missed, 0)]
	if len(place) == 0 {
		return place.Key(n.Key), "does it belong at the top level?"
	}
	return place.Key(n.Key), fmt.Sprintf("does it belong in %s?", place)
}

// similarRequired finds a required field that is absent and shares its start with an unknown one, as expr with expression.
func (o *object) similarRequired(parent, n *tree.Node, s *structural.Structural) (name string, found bool) {
	if s.ValueValidation == nil {
		return "", false
	}
	for _, name := range s.ValueValidation.Required {
		if o.index.Get(parent, name) == nil && min(len(name), len(n.Key)) >= 3 && (strings.HasPrefix(n.Key, name) || strings.HasPrefix(name, n.Key)) {
			return name, true
		}
	}
	return "", false
}

// neighbours lists the map around the one in hand and those inside it: where a mistake of indentation comes from.
func (o *object) neighbours(n *tree.Node, s *structural.Structural) []diag.Path {
	var places []diag.Path
	for length, step := range slices.Backward(o.path) {
		if !step.InList {
			places = append(places, o.path[:length])
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		switch {
		case name == "status":
		case s.Properties[name].Items == nil:
			places = append(places, o.path.Key(name))
		default:
			// A field that is indented out of a list leaves its last item.
			places = append(places, o.path.Key(name).Index(max(len(o.index.Get(n, name).Items())-1, 0)))
		}
	}
	return places
}

// nodeAt is Object.At for many look-ups in large maps.
func (o *object) nodeAt(path diag.Path) *tree.Node {
	node := o.Object
	for i, step := range path {
		if step.InList {
			node = node.At(path[i : i+1])
		} else {
			node = o.index.Get(node, step.Key)
		}
	}
	return node
}

// schemaAt returns an empty schema for a path that has none.
func (o *object) schemaAt(path diag.Path) *structural.Structural {
	s := o.kind.structure
	for _, step := range path {
		if s = stepSchema(s, step); s == nil {
			return &structural.Structural{}
		}
	}
	return s
}
