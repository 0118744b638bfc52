package apiserver

import (
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// echoes recognises the complaints that only follow from another fault.
type echoes struct {
	*locator
	// faulty holds the keys on the way to each complaint, and lost those near a value that did not decode.
	faulty, lost map[string]bool
	// written holds the gist of complaints about values that the manifest has.
	written map[string]bool
	// reported and explained hold the paths that have a complaint, and one further in.
	reported, explained map[string]bool
	// unusable holds the paths of values that other checks cannot go by.
	unusable map[string]bool
	volumes  map[string]bool
}

// withoutEchoes drops the echoes, and the complaints about what decoding has already faulted.
func (d *decoder) withoutEchoes(l *locator, complaints []complaint) []complaint {
	e := echoes{
		locator: l, lost: d.doubts.lost, faulty: map[string]bool{}, written: map[string]bool{},
		reported: map[string]bool{}, explained: map[string]bool{}, unusable: map[string]bool{},
	}
	for _, fault := range d.faults {
		if fault.Reason == WrongType {
			e.cannotUse(fault.Path)
		}
	}
	for i := range complaints {
		if e.isGeneratedLabel(complaints[i]) {
			complaints[i].place = l.locate("metadata.name", nil, "")
		}
		e.note(complaints[i])
	}
	kept := slices.DeleteFunc(slices.Clone(complaints), func(c complaint) bool {
		return d.doubts.cover(c.path, c.node != nil) || e.isEcho(c)
	})
	if len(kept) == 0 && d.doubts.places == nil {
		// Nothing is left for them to be echoes of.
		return complaints
	}
	return kept
}

func (e *echoes) note(c complaint) {
	e.reported[c.path.String()] = true
	if c.Type == field.ErrorTypeNotSupported || c.Type == field.ErrorTypeRequired && c.node == nil {
		e.cannotUse(c.path)
	}
	if c.node != nil {
		e.written[gist(c)], e.written[nameOf(c.path)+"\x00"+c.node.Text] = true, true
	}
	for length, step := range c.path {
		if !isSelectorMismatch(c) {
			e.faulty[step.Key] = true
		}
		if !isSummary(c) {
			e.explained[c.path[:length].String()] = true
		}
	}
}

// cannotUse leaves out a map's entries, whose keys can be any word.
func (e *echoes) cannotUse(path diag.Path) {
	if len(path) == 0 {
		return
	}
	parent := e.root
	for _, step := range path[:len(path)-1] {
		if m := parent.member(step.Key); m != nil {
			parent = m.shape
		} else if parent != nil {
			parent = parent.element
		}
	}
	if parent.is(structureForm) {
		e.unusable[path.String()] = true
	}
}

func (e *echoes) isEcho(c complaint) bool {
	switch {
	case isSelectorMismatch(c):
		return e.faulty["selector"] || e.lost["selector"] || e.lost["labels"] || e.lost["metadata"] || e.lost["template"] && c.node == nil
	case isSummary(c):
		return e.explained[c.path.String()]
	case c.Type == field.ErrorTypeNotFound:
		return e.lost["volumes"] || e.lost["volumeClaimTemplates"] || e.lost["resourceClaims"] || e.isDeclaredVolume(c)
	case strings.HasPrefix(c.Detail, "must be spec."):
		return e.faulty["group"] || e.faulty["plural"] || e.faulty["version"]
	case e.restsOnUnusable(c):
		return true
	case c.node != nil:
		return false
	}
	// The server copies some values, such as limits to requests, and then faults both.
	missing, copies := firstMissing(e.Object, c.path), []string{"targetPort", "singular", "listKind", "dataSource", "dataSourceRef"}
	value, _ := scalarText(c.BadValue)
	return e.root != nil && slices.Contains(copies, nameOf(missing)) || value != "" && e.written[gist(c)] ||
		len(missing) < len(c.path) && e.reported[missing.String()]
}

// restsOnUnusable recognises "may only be set when type is ..." beside a type that has a fault of its own.
func (e *echoes) restsOnUnusable(c complaint) bool {
	if len(e.unusable) == 0 || e.unusable[c.path.String()] {
		return false
	}
	for word := range strings.FieldsFuncSeq(c.Detail, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.Contains([]string{"name", "value", "path", "port"}, word) {
			continue // These are plain words too.
		}
		for length := max(len(c.path)-2, 0); length < len(c.path); length++ {
			if e.unusable[c.path[:length].Key(word).String()] {
				return true
			}
		}
	}
	return false
}

func gist(c complaint) string {
	value, _ := scalarText(c.BadValue)
	if _, isText := c.BadValue.(string); isText {
		return value
	}
	// A number is too common to tell a copy by.
	return nameOf(c.path) + "\x00" + value
}

func isSelectorMismatch(c complaint) bool {
	return strings.Contains(c.Detail, "does not match template")
}

// isSummary recognises a complaint that sums up those about the parts of a field.
func isSummary(c complaint) bool {
	return c.Type == field.ErrorTypeInternal && !strings.Contains(c.Detail, "panic") ||
		strings.HasSuffix(c.Field, "spec.selector") && c.Type == field.ErrorTypeInvalid && c.Detail == "" ||
		c.Detail == "invalid label selector." || c.Detail == "invalid label selector" || strings.Contains(c.Detail, "cost total for entire")
}

// isGeneratedLabel recognises the labels that the server makes of an object's name.
func (e *echoes) isGeneratedLabel(c complaint) bool {
	value, _ := scalarText(c.BadValue)
	return value != "" && !isScalar(c.node) && strings.HasSuffix(c.Field, "labels") && value == e.Object.Get("metadata", "name").Str()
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
func (e *echoes) isDeclaredVolume(c complaint) bool {
	pod := slices.IndexFunc(c.path, func(step diag.Step) bool { return step.Key == "containers" || step.Key == "initContainers" })
	if pod < 0 || !strings.Contains(c.Field, "olume") {
		return false
	}
	if e.volumes == nil {
		e.volumes = map[string]bool{}
		for _, volume := range e.Object.At(c.path[:pod]).Get("volumes").Items() {
			e.volumes[volume.Get("name").Str()] = true
		}
		for _, claim := range e.Object.Get("spec", "volumeClaimTemplates").Items() {
			e.volumes[claim.Get("metadata", "name").Str()] = true
		}
	}
	// A volume without a name may be the one.
	return e.volumes[c.node.Str()] || e.volumes[""]
}

// joinMissing makes one complaint of all that a missing structure should hold.
func joinMissing(object *tree.Node, complaints []complaint) []complaint {
	var joined []complaint
	first, wanted := map[string]int{}, map[int][]string{}
	for _, c := range complaints {
		missing := c.path
		if c.node == nil {
			missing = firstMissing(object, c.path)
		}
		if len(missing) == len(c.path) || nameOf(missing) == "metadata" {
			joined = append(joined, c)
			continue
		}
		i, found := first[missing.String()]
		if !found {
			i, first[missing.String()] = len(joined), len(joined)
			joined = append(joined, c)
		}
		if inner := c.path[len(missing):].String(); !slices.Contains(wanted[i], inner) {
			wanted[i] = append(wanted[i], inner)
		}
		if len(wanted[i]) > 1 {
			*joined[i].Error = field.Error{Type: field.ErrorTypeRequired, Detail: "it must hold " + strings.Join(wanted[i], ", ")}
			joined[i].place = place{path: missing, node: object.At(missing)}
		}
	}
	return joined
}
