package configsync

import (
	"iter"
	"path"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Tree is the directories under namespaces/ in a hierarchy.
type Tree struct {
	// declared holds the Namespaces of each namespace directory, and below
	// those at or under each directory.
	declared, below map[string][]*target.Object
	names           map[string]bool
}

func newTree(namespaces []*target.Object) *Tree {
	tree := &Tree{declared: map[string][]*target.Object{}, below: map[string][]*target.Object{}, names: map[string]bool{}}
	for _, namespace := range namespaces {
		if !InTree(namespace) {
			continue
		}
		dir := namespace.Doc.File.Dir()
		// One directly in namespaces/ is a fault, and does not make that a namespace directory.
		if dir != known.NamespacesDir {
			tree.declared[dir], tree.names[path.Base(dir)] = append(tree.declared[dir], namespace), true
		}
		for ancestor := range Upward(dir) {
			tree.below[ancestor] = append(tree.below[ancestor], namespace)
		}
	}
	return tree
}

// TopDir returns the directory at the top of the package that holds the file, or "".
func TopDir(file *manifest.File) string {
	if top, _, nested := strings.Cut(file.Name, "/"); nested {
		return top
	}
	return ""
}

// InTree reports whether the object's file is under namespaces/.
func InTree(o *target.Object) bool { return TopDir(o.Doc.File) == known.NamespacesDir }

// Upward yields a directory and then its parents within the package.
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir != "." && dir != "/" && yield(dir) {
			dir = path.Dir(dir)
		}
	}
}

// Declared returns the Namespaces declared in a directory. One that has none is abstract.
func (t *Tree) Declared(dir string) []*target.Object { return t.declared[dir] }

// Below returns the Namespaces declared in a directory or under it.
func (t *Tree) Below(dir string) []*target.Object { return t.below[dir] }

// Enclosing returns the nearest namespace directory above dir, or "".
func (t *Tree) Enclosing(dir string) string {
	for ancestor := range Upward(path.Dir(dir)) {
		if len(t.declared[ancestor]) > 0 {
			return ancestor
		}
	}
	return ""
}

// Implied returns the namespace that an object takes from its directory, or "".
// Config Sync goes by the directory's name alone, so an abstract directory that
// is called like some namespace directory gives one too. The tree may be nil.
func (t *Tree) Implied(o *target.Object) string {
	if t == nil || o.Is(known.Namespace) || o.Is(known.NamespaceSelector) || !InTree(o) {
		return ""
	}
	if name := path.Base(o.Doc.File.Dir()); t.names[name] {
		return name
	}
	return ""
}
