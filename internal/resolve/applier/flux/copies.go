package flux

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// copies shows files of the repository in the layout of a generated artifact, below a directory that is on no disk.
type copies struct {
	workspace.FS
	// top is absolute.
	top     string
	entries map[string]*copied
}

// copied is a file or a directory of the artifact.
type copied struct {
	// from are paths from the working directory. A file that has several is their merge.
	from []string
	// children is nil for a file.
	children map[string]bool
}

func newCopies(files workspace.FS, name string) *copies {
	top := filepath.Join(workspace.RealPath(files, "."), "@"+path.Base(inSource(name)))
	return &copies{FS: files, top: top, entries: map[string]*copied{".": {children: map[string]bool{}}}}
}

// over returns the same copies of other files.
func (c *copies) over(files workspace.FS) workspace.FS {
	return &copies{FS: files, top: c.top, entries: c.entries}
}

func (c *copies) isDir(name string) bool {
	return c.entries[name] != nil && c.entries[name].children != nil
}

func (c *copies) add(name, from string, isDir, merge bool) {
	if name != "." {
		if !c.isDir(path.Dir(name)) {
			c.add(path.Dir(name), "", true, false)
		}
		c.entries[path.Dir(name)].children[path.Base(name)] = true
	}
	switch earlier := c.entries[name]; {
	case c.isDir(name) || earlier != nil && merge:
		earlier.from = append(earlier.from, from)
	case isDir:
		c.entries[name] = &copied{from: []string{from}, children: map[string]bool{}}
	default:
		c.entries[name] = &copied{from: []string{from}}
	}
}

// entry returns nil for a path that the artifact lacks, and false for one outside it.
func (c *copies) entry(path string) (*copied, bool) {
	name, inside := workspace.NameIn(c.top, workspace.Abs(path))
	return c.entries[name], inside
}

// original returns what was last copied to a path, or "".
func (c *copies) original(path string) string {
	if entry, _ := c.entry(path); entry != nil && len(entry.from) > 0 {
		return entry.from[len(entry.from)-1]
	}
	return ""
}

// Stat implements workspace.FS.
func (c *copies) Stat(path string) (fs.FileInfo, error) {
	switch entry, inside := c.entry(path); {
	case !inside:
		return c.FS.Stat(path)
	case entry == nil:
		return nil, notThere(path)
	case entry.children != nil:
		info, err := c.FS.Stat(".")
		return renamed{info, filepath.Base(path)}, err
	default:
		info, err := c.FS.Stat(entry.from[0])
		return renamed{info, filepath.Base(path)}, err
	}
}

type renamed struct {
	fs.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }

// Lstat implements workspace.FS. The artifact has no links.
func (c *copies) Lstat(path string) (fs.FileInfo, error) { return c.Stat(path) }

// EvalSymlinks implements workspace.FS.
func (c *copies) EvalSymlinks(path string) (string, error) {
	if _, inside := c.entry(path); !inside {
		return c.FS.EvalSymlinks(path)
	}
	_, err := c.Stat(path)
	return filepath.Clean(path), err
}

// ReadDir implements workspace.FS.
func (c *copies) ReadDir(dir string) (entries []fs.DirEntry, err error) {
	entry, inside := c.entry(dir)
	if !inside {
		return c.FS.ReadDir(dir)
	}
	if entry == nil || entry.children == nil {
		return nil, notThere(dir)
	}
	for _, name := range slices.Sorted(maps.Keys(entry.children)) {
		info, err := c.Stat(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	return entries, nil
}

// ReadFile implements workspace.FS.
func (c *copies) ReadFile(path string) ([]byte, error) {
	switch entry, inside := c.entry(path); {
	case !inside:
		return c.FS.ReadFile(path)
	case entry == nil:
		return nil, notThere(path)
	case entry.children != nil:
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("is a directory")}
	case len(entry.from) == 1:
		return c.FS.ReadFile(entry.from[0])
	default:
		return c.merged(entry.from)
	}
}

// merged lays YAML files over each other, as Helm does values.
func (c *copies) merged(files []string) ([]byte, error) {
	all := map[string]any{}
	for _, file := range files {
		data, err := c.FS.ReadFile(file)
		if err != nil {
			return nil, err
		}
		root, _, err := tree.Parse(data, tree.YAML11)
		if err != nil {
			return nil, err
		}
		all = sdk.Merge(all, root.Object())
	}
	return yaml.Marshal(all)
}

// rename has an output speak of the repository's files in place of their copies.
func (c *copies) rename(output *render.Output) {
	var inputs []string
	for _, input := range output.Inputs {
		if entry, _ := c.entry(input); entry != nil {
			for _, from := range entry.from {
				inputs = append(inputs, workspace.RealPath(c.FS, from))
			}
		}
	}
	output.Inputs = inputs
	for i, document := range output.Documents {
		output.Documents[i] = c.renameDocument(document)
	}
	for i := range output.Warnings {
		warning := &output.Warnings[i]
		warning.Doc, warning.Message = c.renameDocument(warning.Doc), c.renameIn(warning.Message)
	}
	if f := output.Failure; f != nil {
		f.Doc, f.Message, f.Help = c.renameDocument(f.Doc), c.renameIn(f.Message), c.renameIn(f.Help)
	}
}

func (c *copies) renameIn(text string) string {
	return regexp.MustCompile(regexp.QuoteMeta(filepath.ToSlash(c.top))+`[\w./-]*`).ReplaceAllStringFunc(text, func(path string) string {
		return filepath.ToSlash(cmp.Or(c.original(path), "@artifact"+strings.TrimPrefix(path, filepath.ToSlash(c.top))))
	})
}

func (c *copies) renameDocument(d *manifest.Document) *manifest.Document {
	entry, inside := c.entry(d.File.Absolute)
	if !inside {
		return d
	}
	doc, file := d.Unparsed(), *d.File
	doc.File, file.Path = &file, c.renameIn(filepath.ToSlash(file.Absolute))
	if entry != nil {
		file.Absolute = workspace.Abs(file.Path)
	}
	if entry != nil && len(entry.from) > 1 {
		// The lines of a merge are those of no file.
		doc.Line = 0
	}
	if d.Rendered && d.Line == 0 {
		doc.Origin = renamedOrigin{c, parsedOnce(nil, d)}
		doc.FindWritten = sync.OnceValue(func() *manifest.Object { return c.renameObject(d.Written()) })
	}
	return doc
}

func (c *copies) renameObject(o *manifest.Object) *manifest.Object {
	if o == nil {
		return nil
	}
	object := *o
	object.Doc = c.renameDocument(o.Doc)
	return &object
}

type renamedOrigin struct {
	copies *copies
	built  func(like *manifest.Object) *manifest.Object
}

// Find implements manifest.Origin.
func (r renamedOrigin) Find(rendered *manifest.Object, path diag.Path) (manifest.Site, bool) {
	site := r.built(rendered).Site(path)
	site.Doc = r.copies.renameDocument(site.Doc)
	return site, true
}
