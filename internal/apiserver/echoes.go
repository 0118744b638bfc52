package apiserver

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/finding"
	"github.com/knvet/knvet/internal/tree"
)

// withoutEchoes drops the complaints that only follow from another fault.
func (d *decoder) withoutEchoes(l *locator, complaints []complaint) []complaint {
	// faulty holds the keys on the way to each complaint, and written what is said of values that the manifest has.
	faulty, written, paths := map[string]bool{}, map[string]bool{}, map[string]bool{}
	// explained holds the fields that have a complaint further in.
	explained := map[string]bool{}
	for i := range complaints {
		c := &complaints[i]
		if isGeneratedLabel(l, *c) {
			c.place = l.locate("metadata.name", nil, "")
		}
		if paths[c.path.String()] = true; !isSelectorMismatch(*c) {
			for _, step := range c.path {
				faulty[step.Key] = true
			}
		}
		if c.node != nil {
			written[gist(*c)], written[nameOf(c.path)+"\x00"+c.node.Text] = true, true
		}
		if len(c.path) > 0 && !isSummary(*c) {
			for length := range c.path {
				explained[c.path[:length].String()] = true
			}
		}
	}
	lost, declared := d.doubts.lost, declaredVolumes{}
	return slices.DeleteFunc(complaints, func(c complaint) bool {
		switch {
		case isSelectorMismatch(c):
			return faulty["selector"] || lost["selector"] || lost["labels"] || lost["metadata"] || lost["template"] && c.node == nil
		case c.Type == field.ErrorTypeInternal && !strings.Contains(c.Detail, "panic") && explained[c.path.String()]:
			return true
		case isSummary(c) && explained[c.path.String()]:
			return true
		case c.Type == field.ErrorTypeNotFound:
			return lost["volumes"] || lost["volumeClaimTemplates"] || lost["resourceClaims"] || faulty["volumes"] && declared.has(d.Object, c)
		case c.node != nil:
			return false
		}
		// The server copies some values, such as limits to requests, and then faults both.
		value, _ := scalarText(c.BadValue)
		return nameOf(c.path) == "targetPort" || value != "" && written[gist(c)] || hasMissingParent(l, c.path, paths)
	})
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
	if strings.HasSuffix(c.Field, "spec.selector") {
		return c.Type == field.ErrorTypeInvalid && !strings.Contains(c.Detail, "empty")
	}
	return strings.Contains(c.Detail, "cost total for entire")
}

// isGeneratedLabel recognises the labels that the server makes of an object's name.
func isGeneratedLabel(l *locator, c complaint) bool {
	value, _ := scalarText(c.BadValue)
	name := l.Object.Get("metadata", "name").Str()
	return name != "" && value == name && !isScalar(c.node) && strings.HasSuffix(strings.ToLower(c.Field), "labels")
}

// hasMissingParent reports whether a field around the path is missing too, and reported.
func hasMissingParent(l *locator, path finding.Path, reported map[string]bool) bool {
	for length := len(path) - 1; length > 0; length-- {
		if reported[path[:length].String()] {
			return !l.Object.At(path[:length]).IsSet()
		}
	}
	return false
}

// declaredVolumes holds the names of a pod's volumes. A nameless one is under "".
type declaredVolumes map[string]bool

// has reports whether a mount's volume is declared. The server forgets one that has a fault.
func (names declaredVolumes) has(object *tree.Node, c complaint) bool {
	// The mount is at POD.containers[i].volumeMounts[j].name.
	if len(names) == 0 && len(c.path) >= 5 {
		for _, volume := range object.At(c.path[:len(c.path)-5]).Get("volumes").Items() {
			names[volume.Get("name").Str()] = true
		}
	}
	return names[c.node.Str()] || names[""]
}
