package helm

import (
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/nearest"
)

// HasOtherValues reports whether a chart has values files beside its own, as for each environment.
func HasOtherValues(files workspace.FS, dir string) bool {
	entries, _ := files.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return otherValues.MatchString(entry.Name()) })
}

var (
	otherValues = regexp.MustCompile(`^(values[-_.].+|.+[-_.]values)\.ya?ml$`)
	unsetValue  = regexp.MustCompile(`nil pointer|untyped nil|invalid value; expected|got interface \{\}`)
)

// failsOnPlaceholder reports whether a template fails on a value that is unset, and meant to be given.
func (j *job) failsOnPlaceholder(message string) bool {
	frames := callFrame.FindAllStringSubmatch(message, -1)
	if frames == nil || !unsetValue.MatchString(message) {
		return false
	}
	last := frames[len(frames)-1]
	if strings.Contains(last[3], ".Values.global.") {
		return true
	}
	return j.Known == PlaceholderValues && !slices.ContainsFunc(j.templateNamed(last[1]).references(last[3]), j.isMisspelt)
}

// isMisspelt reports whether the first key of a path that no layer has is near to one that some layer has.
func (j *job) isMisspelt(path diag.Path) bool {
	values, _ := tree.From(merged(j.defaultLayers(j.chart, nil)))
	for _, step := range path {
		if values.Get(step.Key) == nil {
			_, near := nearest.To(step.Key, slices.Collect(maps.Keys(values.Object())))
			return near
		}
		values = values.Get(step.Key)
	}
	return false
}

// printsValue reports whether a line of a template has an action for the value of its key.
func printsValue(template []byte, line int32) bool {
	lines := strings.Split(string(template), "\n")
	match := keyLine.FindStringSubmatch(strings.TrimLeft(lines[min(int(line), len(lines))-1], " -"))
	return match != nil && strings.Contains(match[2], "{{")
}

// allowForDefaults lowers an error that a real release's name or values may well cure to a warning.
func (j *job) allowForDefaults(from *origin, output []byte) func(diag.Finding) diag.Finding {
	root := sync.OnceValue(func() *tree.Node {
		root, _, _ := tree.Parse(output, tree.YAML11)
		return root
	})
	return func(f diag.Finding) diag.Finding {
		switch {
		case f.Severity != diag.Error:
			return f
		case strings.Contains(f.Message, j.Name) && strings.Contains(f.Message, "no more than"):
			f.Help += "; " + j.Name + " stands for the release's name, and a shorter one may fit"
		case j.Known == PlaceholderValues && from.lacksValue(root(), f.Path):
			f.Help += "; the chart is rendered with its own values alone, so " + nameValues
		default:
			return f
		}
		f.Severity = diag.Warning
		return f
	}
}

// lacksValue reports whether an action leaves a field empty or out, or prints a value that is not set into it.
func (o *origin) lacksValue(root *tree.Node, path diag.Path) bool {
	node := root.At(path)
	at, _ := o.entryOf(root, path)
	if isEmpty(node) || slices.ContainsFunc(node.Fields(), func(field tree.Node) bool { return field.Kind() == tree.Null }) {
		return at.hasActions()
	}
	return o.printsUnset(at.value, true)
}

// printsUnset reports whether a piece of a template names a value that is not set. With follow, it also looks into values that are templates themselves, as for tpl.
func (o *origin) printsUnset(text string, follow bool) bool {
	return !strings.Contains(text, "default") && slices.ContainsFunc(o.template.references(text), func(path diag.Path) bool {
		keys := make([]string, len(path))
		for i, step := range path {
			keys[i] = step.Key
		}
		for _, l := range o.layers() {
			if value, _ := l.find(keys); !isEmpty(value) {
				return follow && o.printsUnset(value.Str(), false)
			}
		}
		return true
	})
}

func isEmpty(node *tree.Node) bool {
	return !node.IsSet() || node.Text == "" && len(node.Children) == 0
}
