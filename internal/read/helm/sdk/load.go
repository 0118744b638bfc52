package sdk

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

// cache is what a worker keeps between releases.
type cache struct {
	// charts have no subcharts, and are never changed.
	charts map[Digest]*chart.Chart
	// schemas and crds are by the text of their file.
	schemas map[string]*schema
	crds    map[string][]crd
	bytes   int
}

// maxCached bounds the bytes of the charts that a worker keeps, since its limit of memory covers them too.
const maxCached = 128 << 20

func newCache() *cache {
	return &cache{charts: map[Digest]*chart.Chart{}, schemas: map[string]*schema{}, crds: map[string][]crd{}}
}

// load brings a chart and those below it into the cache.
func (r *release) load(c Chart) *Fault {
	if r.cache.charts[c.Digest] == nil {
		var files []*archive.BufferedFile
		for _, file := range r.ask(c.Digest).List {
			files = append(files, &archive.BufferedFile{Name: file.Name, Data: bytes.TrimPrefix(file.Data, []byte("\ufeff"))})
			r.cache.bytes += len(file.Data)
		}
		loaded, err := loader.LoadFiles(files)
		if err != nil {
			return loadFault(c.Digest, err)
		}
		r.cache.charts[c.Digest] = loaded
	}
	for _, subchart := range c.Subcharts {
		if fault := r.load(subchart); fault != nil {
			return fault
		}
	}
	return nil
}

var metadataField = regexp.MustCompile(`chart\.metadata\.(\w+)`)

func loadFault(digest Digest, err error) *Fault {
	fault := &Fault{Cause: Unloadable, Chart: digest, Words: err.Error()}
	if invalid, ok := errors.AsType[chart.ValidationError](err); ok {
		if field := metadataField.FindStringSubmatch(string(invalid)); field != nil {
			fault.Keys = field[1:]
		}
		return fault
	}
	// What follows may quote values.yaml.
	if file, _, _ := strings.Cut(fault.Words, ":"); strings.HasSuffix(file, "values.yaml") {
		fault.Words = file
	}
	return fault
}

// assemble returns a copy of a loaded chart that Helm may change, as it does while it processes dependencies.
func (r *release) assemble(c Chart) *chart.Chart {
	copied := *r.cache.charts[c.Digest]
	copied.Metadata = new(*copied.Metadata)
	copied.Metadata.Dependencies = slices.Clone(copied.Metadata.Dependencies)
	for i, dependency := range copied.Metadata.Dependencies {
		copied.Metadata.Dependencies[i] = new(*dependency)
	}
	for _, subchart := range c.Subcharts {
		copied.AddDependency(r.assemble(subchart))
	}
	return &copied
}

// top returns the whole chart, with an empty one in the place of each missing dependency.
func (r *release) top(defaults map[string]any) *chart.Chart {
	top := r.assemble(r.Chart)
	top.Values = defaults
	if r.BuildMetadata != "" {
		version, _, _ := strings.Cut(top.Metadata.Version, "+")
		top.Metadata.Version = version + "+" + r.BuildMetadata
	}
	for _, name := range r.Missing {
		top.AddDependency(&chart.Chart{Metadata: &chart.Metadata{Name: name, Version: "0.0.0"}})
	}
	for _, dependency := range top.Metadata.Dependencies {
		if slices.Contains(r.Missing, dependency.Name) {
			dependency.Version = "*"
		}
	}
	return top
}

// isMissing tells an empty chart from a loaded one, which has an apiVersion.
func isMissing(c *chart.Chart) bool { return c.Metadata.APIVersion == "" }

// allCharts returns a chart and every chart below it.
func allCharts(c *chart.Chart) []*chart.Chart {
	charts := []*chart.Chart{c}
	for _, subchart := range c.Dependencies() {
		charts = append(charts, allCharts(subchart)...)
	}
	return charts
}

// template is a file under templates/.
type template struct {
	text []byte
	// keys lead to its chart's values among those of the top chart.
	keys []string
}

// templatesOf returns the templates of a chart and its subcharts by their names in Helm's output.
func templatesOf(top *chart.Chart) map[string]template {
	templates := map[string]template{}
	for _, c := range allCharts(top) {
		keys := keysOf(c)
		// A library's templates are given the values of the chart that includes them.
		if c.Metadata.Type == "library" && !c.IsRoot() {
			keys = keysOf(c.Parent())
		}
		for _, file := range c.Templates {
			templates[path.Join(c.ChartFullPath(), file.Name)] = template{file.Data, keys}
		}
	}
	return templates
}

func keysOf(c *chart.Chart) []string {
	if c.IsRoot() {
		return nil
	}
	return slices.Clip(append(keysOf(c.Parent()), c.Name()))
}

// nameOf returns the key of a dependency's values.
func nameOf(dependency *chart.Dependency) string { return cmp.Or(dependency.Alias, dependency.Name) }
