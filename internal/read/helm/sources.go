package helm

import (
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/outline"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
)

// sources are the files and fields that a release is made from. Its documents keep them, to find the line to edit.
type sources struct {
	// declared is zero for a chart by itself, which is at dir.
	declared Field
	dir      string
	chart    *chart
	// defaults replace the chart's values.yaml, and given lie over that. Both are weakest first.
	defaults, given []layer

	parsing sync.Once
	parsed  []layer
}

// declaredSite is where the release is declared, or else its Chart.yaml.
func (s *sources) declaredSite() manifest.Site {
	if s.declared.Object != nil {
		return s.declared.site()
	}
	return manifest.Site{Doc: &manifest.Document{File: render.FileAt(s.dir, MetadataName)}}
}

// site implements place.
func (s *sources) site() manifest.Site { return s.declaredSite() }

// layers returns every layer that the templates see, strongest first. The first call parses each values.yaml.
func (s *sources) layers() []layer {
	s.parsing.Do(func() {
		s.parsed = slices.Concat(s.defaultLayers(s.chart, nil), s.given)
		slices.Reverse(s.parsed)
	})
	return s.parsed
}

// defaultLayers returns the own values of a chart and its subcharts, weakest first.
func (s *sources) defaultLayers(c *chart, prefix diag.Path) (layers []layer) {
	names := make([]string, len(c.subcharts))
	for i, subchart := range c.subcharts {
		names[i] = subchart.name()
	}
	for _, d := range c.dependencies() {
		names = append(names, d.alias)
	}
	for _, name := range names {
		if subchart := c.subchartCalled(name); subchart != nil && name != "" {
			layers = append(layers, s.defaultLayers(subchart, prefix.Key(name))...)
		}
	}
	if c == s.chart && len(s.defaults) > 0 {
		return append(layers, s.defaults...)
	}
	own := c.values.Get(ValuesName, func() []layer {
		own, _ := fileLayers(c.file(ValuesName))
		return own
	})
	for _, l := range own {
		if l.prefix, l.isDefault = prefix, true; c.dir == "" {
			l.writtenAs = inArchive
		}
		layers = append(layers, l)
	}
	return layers
}

// setterOf returns the strongest layer that has a value and can be edited, and the value's path in it.
func (s *sources) setterOf(keys []string) (_ layer, _ diag.Path, found bool) {
	for _, l := range s.layers() {
		if node, path := l.find(keys); node != nil && l.writtenAs != inArchive {
			return l, path, true
		}
	}
	return layer{}, nil, false
}

// template is a file of a chart that gives documents.
type template struct {
	// source is its name in Helm's output and errors.
	source string
	// doc is nil in an archive.
	doc  *manifest.Document
	text []byte
	// prefix is where its chart's values stand among those of the top chart.
	prefix diag.Path

	outlining sync.Once
	outline   outline.Outline
}

// entryOf returns the last entry of the template on the way to a field, and the rest of the way.
func (t *template) entryOf(root *tree.Node, path diag.Path) (*outline.Entry, diag.Path) {
	t.outlining.Do(func() { t.outline = outline.Of(t.text) })
	return t.outline.Follow(root, path)
}

// templateNamed finds a name such as shop/charts/web/templates/service.yaml.
func (s *sources) templateNamed(source string) *template {
	t, c := &template{source: source}, s.chart
	_, name, _ := strings.Cut(source, "/")
	for strings.HasPrefix(name, subchartsDir+"/") && c != nil {
		var called string
		called, name, _ = strings.Cut(strings.TrimPrefix(name, subchartsDir+"/"), "/")
		c, t.prefix = c.subchartCalled(called), t.prefix.Key(called)
	}
	if c == nil || c.files[name] == nil {
		return t
	}
	return c.templates.Get(source, func() *template {
		file := c.file(name)
		if t.text = file.Data; c.dir != "" {
			_, file.Name, _ = strings.Cut(source, "/")
			t.doc = whole(file)
		}
		return t
	})
}

// siteIn returns a line of the template or, if that cannot be edited, the release's declaration.
func (s *sources) siteIn(t *template, line int32) manifest.Site {
	if t.doc != nil {
		return manifest.Site{Doc: t.doc, At: diag.Position{Line: line}}
	}
	site := s.declaredSite()
	site.Note = "it comes from the chart's " + t.source
	return site
}
