package configconnector

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Reference is a field that names another of Config Connector's objects.
type Reference struct {
	// Path leads to the name.
	Path diag.Path
	// Targets differ only in their group, which the reference may leave to be guessed. At most one is of a real kind.
	Targets []known.ID
}

// References returns those of an object whose target's kind can be told.
func (k Kinds) References(c target.PlacedObject) (references []Reference) {
	if !Manages(c.GVK.Group) {
		return nil
	}
	var walk func(path diag.Path, key string, s, value *tree.Node)
	walk = func(path diag.Path, key string, s, value *tree.Node) {
		if isReference(s) {
			if targets := targetsOf(c, key, s, value); targets != nil {
				references = append(references, Reference{Path: path.Key("name"), Targets: targets})
			}
			return
		}
		for _, field := range value.Fields() {
			if property := s.Get("properties", field.Key); property != nil {
				walk(path.Key(field.Key), field.Key, property, &field)
			}
		}
		for i, item := range value.Items() {
			walk(path.Index(i), key, s.Get("items"), &item)
		}
	}
	walk(diag.At("spec"), "spec", k.of(c.Object).spec, c.Tree().Get("spec"))
	return references
}

func targetsOf(from target.PlacedObject, key string, s, ref *tree.Node) (targets []known.ID) {
	id := known.ID{Namespace: cmp.Or(ref.Get("namespace").Str(), from.Namespace), Name: ref.Get("name").Str()}
	id.Kind = cmp.Or(
		ref.Get("kind").Str(),
		map[string]string{"projectRef": "Project", "folderRef": "Folder"}[key],
		targetKind(s.Get("properties", "external", "description").Str()),
		targetKind(s.Get("properties", "name", "description").Str()),
	)
	if id.Kind == "" || id.Name == "" || id.Namespace == "" || ref.Get("external").IsSet() {
		return nil
	}
	groups := groupsOf(id.Kind)
	if !slices.Contains(groups, from.GVK.Group) {
		groups = append(groups, from.GVK.Group)
	}
	if version, err := schema.ParseGroupVersion(ref.Get("apiVersion").Str()); err == nil && version.Group != "" {
		groups = []string{version.Group}
	}
	for _, id.Group = range groups {
		if Manages(id.Group) {
			targets = append(targets, id)
		}
	}
	return targets
}

// maxServiceName is the length of the longest name that a group's service may have.
const maxServiceName = 63

// groupsOf returns the groups that a kind may be in. Nearly every kind starts with the name of its service.
func groupsOf(kind string) (groups []string) {
	if service := map[string]string{"Project": "resourcemanager", "Folder": "resourcemanager", "Service": "serviceusage"}[kind]; service != "" {
		return []string{service + "." + domain}
	}
	for end, letter := range kind {
		if end > 0 && end <= maxServiceName && (unicode.IsUpper(letter) || unicode.IsDigit(letter)) {
			groups = append(groups, strings.ToLower(kind[:end])+"."+domain)
		}
	}
	return groups
}
