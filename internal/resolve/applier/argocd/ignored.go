package argocd

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// keptFields returns the fields of an object whose live values RespectIgnoreDifferences sends.
func (p *policy) keptFields(o *target.Object, defaultNamespace string) (paths []diag.Path) {
	namespace := cmp.Or(o.Namespace, defaultNamespace)
	for _, entry := range p.ignored {
		isOfKind := matches(entry.Group, o.GVK.Group) && matches(entry.Kind, o.Kind)
		if !isOfKind || cmp.Or(entry.Name, o.Name) != o.Name || cmp.Or(entry.Namespace, namespace) != namespace {
			continue
		}
		root := o.Tree()
		for _, pointer := range entry.JSONPointers {
			paths = append(paths, expand(root, nil, pointerSteps(pointer))...)
		}
		for _, expression := range entry.JQPathExpressions {
			paths = append(paths, expand(root, nil, jqSteps(expression))...)
		}
	}
	return slices.DeleteFunc(paths, func(path diag.Path) bool { return len(path) == 0 })
}

// eachItem is the step to all items of a list.
const eachItem = "[]"

func pointerSteps(pointer string) []string {
	steps := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	for i, step := range steps {
		steps[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
	}
	return steps
}

var jqStep = regexp.MustCompile(`^(?:\.(\w+)|\."([^"]*)"|\.?\["([^"]*)"\]|\.?\[(\d+)\]|\.?(\[\]))\??`)

// jqSteps reads the plain path that an expression starts with. What follows, such as a select,
// can only narrow that, so no field that Argo CD keeps is missed.
func jqSteps(expression string) (steps []string) {
	for rest := strings.TrimSpace(expression); ; {
		match := jqStep.FindStringSubmatch(rest)
		if match == nil {
			return steps
		}
		steps, rest = append(steps, cmp.Or(match[1:]...)), rest[len(match[0]):]
	}
}

// expand returns the paths that steps lead to from a node. The last field need not be there.
func expand(node *tree.Node, at diag.Path, steps []string) (paths []diag.Path) {
	if len(steps) == 0 {
		return []diag.Path{at}
	}
	if node.Kind() != tree.List && steps[0] == eachItem {
		return []diag.Path{at}
	}
	if node.Kind() != tree.List {
		return expand(node.Get(steps[0]), at.Key(steps[0]), steps[1:])
	}
	for i := range node.Items() {
		if steps[0] == eachItem || steps[0] == strconv.Itoa(i) {
			paths = append(paths, expand(&node.Children[i], at.Index(i), steps[1:])...)
		}
	}
	return paths
}

// ignoredFields returns what resource.customizations.ignoreDifferences says of all Applications.
func (c config) ignoredFields() (all []ignoredFields) {
	for _, data := range c.data {
		for _, setting := range data.Fields() {
			subject, found := strings.CutPrefix(setting.Key, "resource.customizations.ignoreDifferences.")
			if !found {
				continue
			}
			entry := bindText[ignoredFields](setting.Text)
			switch group, kind, hasGroup := strings.Cut(subject, "_"); {
			case subject == "all":
				entry.Group, entry.Kind = "*", "*"
			case hasGroup:
				entry.Group, entry.Kind = group, kind
			default:
				entry.Kind = subject
			}
			all = append(all, entry)
		}
	}
	return all
}

// bindText reads a setting that holds YAML. One that does not parse counts as empty.
func bindText[T any](text string) T {
	root, _, _ := tree.Parse([]byte(text), tree.YAML11)
	return manifest.Bind[T](manifest.Field{Node: root})
}
