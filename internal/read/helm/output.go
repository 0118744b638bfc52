package helm

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

var sourceComment = regexp.MustCompile(`^(?:---[ \t]*\r?\n)?# Source: ([^\r\n]+)`)

// sourceOf returns the name in a document's # Source: comment, or "".
func sourceOf(document []byte) string {
	if match := sourceComment.FindSubmatch(document); match != nil {
		return strings.TrimSpace(string(match[1]))
	}
	return ""
}

// template is a file of a chart that gives documents.
type template struct {
	// source is its name in helm's output and errors.
	source string
	// file is nil in an archive.
	file *manifest.File
	text []byte
	// prefix is where its chart's values stand among those of the top chart.
	prefix diag.Path
}

// templateNamed finds a name such as shop/charts/web/templates/service.yaml.
func (j *job) templateNamed(source string) template {
	t, c := template{source: source}, j.chart
	_, name, _ := strings.Cut(source, "/")
	for strings.HasPrefix(name, subchartsDir+"/") && c != nil {
		var called string
		called, name, _ = strings.Cut(strings.TrimPrefix(name, subchartsDir+"/"), "/")
		c, t.prefix = c.subchartCalled(called), t.prefix.Key(called)
	}
	if c == nil || c.files[name] == nil {
		return t
	}
	file := c.file(name)
	if t.text = file.Data; c.dir != "" {
		_, file.Name, _ = strings.Cut(source, "/")
		t.file = file
	}
	return t
}

// siteIn returns a line of the template or, if that cannot be edited, the release's declaration.
func (j *job) siteIn(t template, line int32) manifest.Site {
	if t.file != nil {
		return manifest.Site{Doc: whole(t.file), At: diag.Position{Line: line}}
	}
	site := j.declaredSite()
	site.Note = "it comes from the chart's " + t.source
	return site
}

// documents cuts helm's output, and ties each document to its template.
func (j *job) documents(stream []byte) (documents []*manifest.Document) {
	layers, assumed := sync.OnceValue(j.allLayers), sync.OnceValue(j.assumedAPIs)
	var from *origin
	var file *manifest.File
	for _, piece := range (&manifest.File{Data: stream}).Documents() {
		// A file under crds/ has one comment for all its documents.
		if source := sourceOf(piece.Data); from == nil || source != "" && source != from.template.source {
			t := j.templateNamed(source)
			from = newOrigin(t, func(line int32) manifest.Site { return j.siteIn(t, line) })
			if from.layers, from.assumed, file = layers, assumed, t.file; file == nil {
				declaring := j.file()
				file = &manifest.File{Name: source, Path: declaring.Path, Absolute: declaring.Absolute, Explicit: true}
			}
		}
		if len(bytes.Trim(piece.Data, "- \r\n")) > 0 {
			document := &manifest.Document{File: file, Index: len(documents), Data: piece.Data, Rendered: true, Origin: from}
			if j.Known.onlyDefaults() {
				document.Revise = j.allowForDefaults(from, piece.Data)
			}
			documents = append(documents, document)
		}
	}
	return documents
}
