// Package scan lists a repository's files once, and finds objects in them
// without parsing the rest.
package scan

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/parallel"
	"github.com/knvet/knvet/internal/support/store"
)

// maxBytes is the most that the manifests of one repository may weigh.
const maxBytes = 4 * workspace.MaxBytes

// Index holds the YAML and JSON files of a repository. Its paths are absolute, with links resolved.
type Index struct {
	// PassedOver looks as if it held manifests, and is not among the files.
	PassedOver []source.PassedOver

	from     workspace.FS
	store    *store.Store
	excluded func(*manifest.File) bool
	// revealed holds the directories that count as not hidden, and those above them.
	revealed map[string]bool
	// files is sorted. A file that can hold no object has no Data.
	files  []*manifest.File
	byPath map[string]*manifest.File
	// besideCRDs holds, for each file with CRDs, the rest of its text.
	besideCRDs map[*manifest.File][]byte
	// kustomizations is by directory.
	kustomizations map[string]*Kustomization
	documents      memo.Map[schema.GroupKind, []*manifest.Document]
	split          memo.Map[*manifest.File, []*manifest.Document]
	objects        memo.Map[schema.GroupKind, []*manifest.Object]
	namedByScripts sync.Map
	named          memo.Map[schema.GroupKind, map[string][]*manifest.Object]
	parsed         memo.Map[*manifest.Document, *manifest.Document]
	passages       memo.Map[string, []Passage]
}

// New reads the files below root, except that it only lists the excluded ones. show spells a path for the user.
func New(
	ctx context.Context, from workspace.FS, root string, show func(absolute string) string,
	excluded func(*manifest.File) bool,
) (*Index, error) {
	x := &Index{from: from, excluded: excluded, byPath: map[string]*manifest.File{}, revealed: map[string]bool{}}
	x.store = store.From(ctx)
	x.Reveal(root)
	listing := source.Directory{Files: from, Path: root, Absolute: root}.List()
	x.files, x.PassedOver = listing.Manifests, listing.PassedOver
	slices.SortFunc(x.files, func(a, b *manifest.File) int { return strings.Compare(a.Absolute, b.Absolute) })
	for _, file := range x.files {
		file.Path, x.byPath[file.Absolute] = filepath.ToSlash(show(file.Absolute)), file
	}
	x.besideCRDs = map[*manifest.File][]byte{}
	var noting sync.Mutex
	var total atomic.Int64
	err := parallel.Each(ctx, len(x.files), func(i int) error {
		file := x.files[i]
		if excluded(file) {
			return nil
		}
		file.Load(from)
		has := func(word string) bool { return bytes.Contains(file.Data, []byte(word)) }
		if !known.IsKustomization(file.Name) && !has("apiVersion") && !has(known.ApplySpecKey) {
			x.noteScripts(file.Data)
			file.Data = nil
		}
		if has(manifest.SchemaKey) {
			rest := x.withoutCRDs(file)
			noting.Lock()
			x.besideCRDs[file] = rest
			noting.Unlock()
		}
		if total.Add(int64(len(file.Data))) > maxBytes {
			return tree.LimitError(fmt.Sprintf("%s: the repository's manifests are larger than the limit of %d MiB", show(root), maxBytes>>20))
		}
		return nil
	})
	x.readKustomizations()
	return x, err
}

// File returns the file at a path, or nil.
func (x *Index) File(path string) *manifest.File { return x.byPath[path] }

// Below returns the files in a directory and its subdirectories.
func (x *Index) Below(dir string) []*manifest.File {
	prefix := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	from := func(path string) int {
		i, _ := slices.BinarySearchFunc(x.files, path, func(f *manifest.File, path string) int { return strings.Compare(f.Absolute, path) })
		return i
	}
	// No name in UTF-8 has the byte ff.
	start, end := from(prefix), from(prefix+"\xff")
	return x.files[start:end:end]
}

// Mentions reports whether text may hold an object of a kind.
func Mentions(text []byte, kind schema.GroupKind) bool {
	return bytes.Contains(text, []byte(kind.Kind)) && bytes.Contains(text, []byte(kind.Group))
}

// Documents returns those that mention a kind, outside hidden directories. They are not parsed.
func (x *Index) Documents(kind schema.GroupKind) []*manifest.Document {
	return x.documents.Get(kind, func() []*manifest.Document {
		return slices.Concat(parallel.Map(x.files, func(file *manifest.File) []*manifest.Document {
			return x.mentioning(file, kind)
		})...)
	})
}

func (x *Index) mentioning(file *manifest.File, kind schema.GroupKind) []*manifest.Document {
	if !x.Mentions(file, kind) || x.InHiddenDirectory(file) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(x.split.Get(file, file.Documents)), func(document *manifest.Document) bool {
		return kind != known.CRD && isCRD(document) || !Mentions(document.Data, kind)
	})
}

func isCRD(document *manifest.Document) bool {
	return document.HasSchema() && Mentions(document.Data, known.CRD)
}

// Mentions reports whether a file may hold an object of a kind. The kind that a CRD defines does not count.
func (x *Index) Mentions(file *manifest.File, kind schema.GroupKind) bool {
	if rest, hasCRDs := x.besideCRDs[file]; hasCRDs && kind != known.CRD {
		return Mentions(rest, kind)
	}
	return Mentions(file.Data, kind)
}

// withoutCRDs returns the other documents of a file, which are far less to search.
func (x *Index) withoutCRDs(file *manifest.File) (rest []byte) {
	for _, document := range x.split.Get(file, file.Documents) {
		if !isCRD(document) {
			rest = append(rest, document.Data...)
		}
	}
	return rest
}

// Objects returns those of a kind as they are written, outside hidden directories.
func (x *Index) Objects(kind schema.GroupKind) []*manifest.Object {
	return x.objects.Get(kind, func() []*manifest.Object {
		parsed := parallel.Map(x.Documents(kind), x.Parse)
		return slices.DeleteFunc(manifest.Objects(parsed), func(o *manifest.Object) bool { return !o.Is(kind) })
	})
}

// Named is Objects for one name.
func (x *Index) Named(kind schema.GroupKind, name string) []*manifest.Object {
	return x.named.Get(kind, func() map[string][]*manifest.Object {
		byName := map[string][]*manifest.Object{}
		for _, object := range x.Objects(kind) {
			byName[object.Name] = append(byName[object.Name], object)
		}
		return byName
	})[name]
}

// Parse parses one of the index's documents, once.
func (x *Index) Parse(d *manifest.Document) *manifest.Document {
	return x.parsed.Get(d, func() *manifest.Document {
		return d.ParseStored(x.store, manifest.ParseOptions{ItemsInherit: true})
	})
}

// Tree returns a file of one document as it is written, or nil if it does not parse.
func (x *Index) Tree(file *manifest.File) *tree.Node {
	return tree.ParseStored(x.store, file.Data, tree.YAML11)
}

// Reveal makes a directory, and those above it, count as not hidden. Call it before any object is asked for.
func (x *Index) Reveal(dir string) {
	for above := range workspace.Upward(dir) {
		x.revealed[above] = true
	}
}

// InHiddenDirectory reports whether a directory above the file starts with a dot, and is not revealed.
func (x *Index) InHiddenDirectory(file *manifest.File) bool {
	for dir := range workspace.Upward(filepath.Dir(file.Absolute)) {
		if x.revealed[dir] {
			return false
		}
		if strings.HasPrefix(filepath.Base(dir), ".") {
			return true
		}
	}
	return false
}

// IsHidden reports whether the file's name starts with a dot, or it is in a hidden directory.
func (x *Index) IsHidden(file *manifest.File) bool {
	return strings.HasPrefix(filepath.Base(file.Absolute), ".") || x.InHiddenDirectory(file)
}
