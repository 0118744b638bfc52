package helm

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/memo"
	"github.com/knvet/knvet/internal/support/store"
)

// The files that Helm gives a meaning.
const (
	// MetadataName marks the directory of a chart.
	MetadataName = "Chart.yaml"
	// ValuesName holds the values that every release starts with.
	ValuesName   = "values.yaml"
	schemaName   = "values.schema.json"
	ignoreName   = ".helmignore"
	subchartsDir = "charts"
)

// chart is a chart in memory.
type chart struct {
	store *store.Store
	// dir is as the user is shown it. It is empty for an archive, which has no line to edit.
	dir string
	// files holds the bytes as saved, by slash-separated name, less those of subcharts.
	files    map[string][]byte
	digest   sdk.Digest
	metadata *tree.Node
	// probed are the versions of custom resources that its templates ask about.
	probed []string
	// refersToURL is set if its values schema may.
	refersToURL bool
	subcharts   []*chart
	// lostLinks are the paths of the links that Flux leaves out, though the chart needs them.
	lostLinks []string
	*texts
}

// texts holds what is made of a chart's files to find a line. Its releases share that.
type texts struct {
	documents memo.Map[string, *manifest.Document]
	// templates is by the name in Helm's output, which an alias changes.
	templates memo.Map[string, *template]
	values    memo.Map[string, []layer]
}

func newChart(results *store.Store, dir string, files map[string][]byte) *chart {
	c := &chart{store: results, dir: dir, files: files, texts: &texts{}}
	c.metadata = c.parse(MetadataName)
	c.refersToURL = outsideReference.Match(files[schemaName])
	hash := sha256.New()
	for _, file := range c.list() {
		// A hash takes every write.
		_, _ = fmt.Fprintf(hash, "%q %x\n", file.Name, results.Sum(file.Data))
	}
	c.digest = sdk.Digest(hash.Sum(nil))
	c.probed = probedVersions.Get(results, c.digest, c.findProbed)
	return c
}

var probedVersions = store.NewTable[sdk.Digest, []string]("versions that a chart asks about")

func (c *chart) findProbed() (versions []string) {
	for _, file := range c.list() {
		if strings.HasPrefix(file.Name, "templates/") {
			versions = append(versions, probedIn(file.Data)...)
		}
	}
	return versions
}

func (c *chart) name() string { return c.metadata.Get("name").Str() }

func (c *chart) list() []sdk.File {
	files := make([]sdk.File, 0, len(c.files))
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		files = append(files, sdk.File{Name: name, Data: c.files[name]})
	}
	return files
}

// file returns one of the chart's files as a text.
func (c *chart) file(name string) *manifest.File {
	file := render.FileAt(c.dir, name)
	file.SetData(c.files[name])
	return file
}

// document returns one of the chart's files as a document.
func (c *chart) document(name string) *manifest.Document {
	return c.documents.Get(name, func() *manifest.Document { return whole(c.file(name)) })
}

// parse returns the tree of one of the chart's files, or nil.
func (c *chart) parse(name string) *tree.Node {
	if c.files[name] == nil {
		return nil
	}
	return tree.ParseStored(c.store, c.file(name).Data, tree.YAML11)
}

// all returns the chart and every chart below it.
func (c *chart) all() []*chart {
	charts := []*chart{c}
	for _, subchart := range c.subcharts {
		charts = append(charts, subchart.all()...)
	}
	return charts
}

func (c *chart) digests() sdk.Chart {
	digests := sdk.Chart{Digest: c.digest}
	for _, subchart := range c.subcharts {
		digests.Subcharts = append(digests.Subcharts, subchart.digests())
	}
	return digests
}

// withDigest returns one of the charts in c.digests.
func (c *chart) withDigest(digest sdk.Digest) *chart {
	all := c.all()
	return all[slices.IndexFunc(all, func(other *chart) bool { return other.digest == digest })]
}

// whole returns the file as one document, whose positions are the file's.
func whole(file *manifest.File) *manifest.Document {
	return &manifest.Document{File: file, Line: 1, Data: file.Data}
}

// IsChart reports whether the directory is a chart.
func IsChart(files workspace.FS, dir string) bool {
	return workspace.HasFile(files, filepath.Join(dir, MetadataName))
}

// scalar returns a value as it is written, and "" for null or none.
func scalar(node *tree.Node) string {
	if !node.IsSet() {
		return ""
	}
	return node.Text
}
