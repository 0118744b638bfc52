package explain

import (
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// cascade recognises cascading errors: those that only follow from another fault.
type cascade struct {
	*locator
	masked *decode.Mask
	// faulty holds the keys on the way to each error.
	faulty map[string]bool
	// written holds the valueKey of errors about values that the manifest has.
	written map[string]bool
	// reported and explained hold the paths that have an error, and one further in.
	reported, explained map[string]bool
	// unusable holds the paths of values that other checks cannot go by.
	unusable map[string]bool
	volumes  map[string]bool
}

// withoutCascading drops the cascading errors, and those about what decoding has already faulted.
func (d report) withoutCascading(l *locator, errs []Error) []Error {
	e := cascade{
		locator: l, masked: &d.Masked, faulty: map[string]bool{}, written: map[string]bool{},
		reported: map[string]bool{}, explained: map[string]bool{}, unusable: map[string]bool{},
	}
	for _, fault := range d.Faults {
		if fault.Reason == api.WrongType {
			e.cannotUse(fault.Path)
		}
	}
	for i := range errs {
		if e.isGeneratedLabel(errs[i]) {
			errs[i].Location = l.locateField("metadata.name")
		}
		e.note(errs[i])
	}
	kept := slices.DeleteFunc(slices.Clone(errs), func(c Error) bool {
		return d.Masked.Covers(c.Path, c.Node != nil) || e.follows(c)
	})
	if len(kept) == 0 && d.Masked.IsEmpty() {
		// Nothing is left for them to follow from.
		return errs
	}
	return kept
}

func (e *cascade) note(c Error) {
	e.reported[c.Path.String()] = true
	if c.Type == field.ErrorTypeNotSupported || c.Type == field.ErrorTypeRequired && c.Node == nil {
		e.cannotUse(c.Path)
	}
	if c.Node != nil {
		e.written[valueKey(c)], e.written[api.NameOf(c.Path)+"\x00"+c.Node.Text] = true, true
	}
	for length, step := range c.Path {
		if c.Cause != cause.SelectorMismatch {
			e.faulty[step.Key] = true
		}
		if !isSummary(c) {
			e.explained[c.Path[:length].String()] = true
		}
	}
}

// cannotUse leaves out a map's entries, whose keys can be any word.
func (e *cascade) cannotUse(path diag.Path) {
	if len(path) == 0 {
		return
	}
	parent := e.root
	for _, step := range path[:len(path)-1] {
		if m := parent.Member(step.Key); m != nil {
			parent = m.Shape
		} else if parent != nil {
			parent = parent.Element
		}
	}
	if parent.Is(decode.Structure) {
		e.unusable[path.String()] = true
	}
}

func (e *cascade) follows(c Error) bool {
	switch {
	case c.Cause == cause.SelectorMismatch:
		return e.faulty["selector"] || e.masked.NearUnknown("selector", "labels", "metadata") || e.masked.NearUnknown("template") && c.Node == nil
	case isSummary(c):
		return e.explained[c.Path.String()]
	case c.Type == field.ErrorTypeNotFound:
		return e.masked.NearUnknown("volumes", "volumeClaimTemplates", "resourceClaims") || e.isDeclaredVolume(c)
	case c.Cause == cause.NameFromSpec:
		return e.faulty["group"] || e.faulty["plural"] || e.faulty["version"]
	case e.restsOnUnusable(c):
		return true
	case c.Node != nil:
		return false
	}
	// The server copies some values, such as limits to requests, and then faults both.
	missing, copies := firstMissing(e.Object, c.Path), []string{"targetPort", "singular", "listKind", "dataSource", "dataSourceRef"}
	value, _ := c.Value()
	return slices.Contains(copies, api.NameOf(missing)) || value != "" && e.written[valueKey(c)] ||
		len(missing) < len(c.Path) && e.reported[missing.String()]
}

// restsOnUnusable recognises "may only be set when type is ..." beside a type that has a fault of its own.
func (e *cascade) restsOnUnusable(c Error) bool {
	if len(e.unusable) == 0 || e.unusable[c.Path.String()] {
		return false
	}
	for word := range strings.FieldsFuncSeq(c.Detail, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains([]string{"name", "value", "path", "port"}, word) {
			continue // These are plain words too.
		}
		for length := max(len(c.Path)-2, 0); length < len(c.Path); length++ {
			if e.unusable[c.Path[:length].Key(word).String()] {
				return true
			}
		}
	}
	return false
}

// valueKey is equal for the errors that may be about copies of one value.
func valueKey(c Error) string {
	value, _ := c.Value()
	if _, isText := c.BadValue.(string); isText {
		return value
	}
	// A number is too common to tell a copy by.
	return api.NameOf(c.Path) + "\x00" + value
}

// isSummary recognises an error that sums up those about the parts of a field.
func isSummary(c Error) bool {
	return c.Type == field.ErrorTypeInternal && c.Cause != cause.Panic || c.Cause == cause.InvalidSelector || c.Cause == cause.TotalRuleCost ||
		c.Type == field.ErrorTypeInvalid && c.Detail == "" && strings.HasSuffix(c.Field, "spec.selector")
}

// isGeneratedLabel recognises the labels that the server makes of an object's name.
func (e *cascade) isGeneratedLabel(c Error) bool {
	value, _ := c.Value()
	return value != "" && !api.IsScalar(c.Node) && strings.HasSuffix(c.Field, "labels") && value == e.Object.Get("metadata", "name").Str()
}

// firstMissing cuts a path after its first step that the manifest lacks.
func firstMissing(object *tree.Node, path diag.Path) diag.Path {
	for i := range path {
		if object = object.At(path[i : i+1]); !object.IsSet() {
			return path[:i+1]
		}
	}
	return path
}

// isDeclaredVolume recognises a mount of a volume that has a fault, which makes the server forget it.
func (e *cascade) isDeclaredVolume(c Error) bool {
	pod := slices.IndexFunc(c.Path, func(step diag.Step) bool { return step.Key == "containers" || step.Key == "initContainers" })
	if pod < 0 || !strings.Contains(c.Field, "olume") {
		return false
	}
	if e.volumes == nil {
		e.volumes = map[string]bool{}
		for _, volume := range e.Object.At(c.Path[:pod]).Get("volumes").Items() {
			e.volumes[volume.Get("name").Str()] = true
		}
		for _, claim := range e.Object.Get("spec", "volumeClaimTemplates").Items() {
			e.volumes[claim.Get("metadata", "name").Str()] = true
		}
	}
	// A volume without a name may be the one.
	return e.volumes[c.Node.Str()] || e.volumes[""]
}

// joinMissing makes one error of all that a missing structure should hold.
func joinMissing(object *tree.Node, errs []Error) []Error {
	var joined []Error
	first, wanted := map[string]int{}, map[int][]string{}
	for _, c := range errs {
		missing := c.Path
		if c.Node == nil {
			missing = firstMissing(object, c.Path)
		}
		if len(missing) == len(c.Path) || api.NameOf(missing) == "metadata" {
			joined = append(joined, c)
			continue
		}
		i, found := first[missing.String()]
		if !found {
			i, first[missing.String()] = len(joined), len(joined)
			joined = append(joined, c)
		}
		if inner := c.Path[len(missing):].String(); !slices.Contains(wanted[i], inner) {
			wanted[i] = append(wanted[i], inner)
		}
		if len(wanted[i]) > 1 {
			joined[i].Error = cause.Error{Error: &field.Error{Type: field.ErrorTypeRequired, Detail: "it must hold " + strings.Join(wanted[i], ", ")}, Tolerated: joined[i].Tolerated}
			joined[i].Location = Location{Path: missing, Node: object.At(missing)}
		}
	}
	return joined
}
