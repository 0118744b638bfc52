package helm

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

var sourceComment = regexp.MustCompile(`^(?:---[ \t]*\r?\n)?# Source: ([^\r\n]+)`)

// sourceOf returns the name in a document's # Source: comment, or "".
func sourceOf(document []byte) string {
	if match := sourceComment.FindSubmatch(document); match != nil {
		return strings.TrimSpace(string(match[1]))
	}
	return ""
}

// TraceComments ties each document that helm template printed to the template that its
// # Source: comment names. In a file, that holds only if the template is available.
func TraceComments(files workspace.FS, documents []*manifest.Document) {
	type key struct {
		in     *manifest.File
		source string
	}
	origins := map[key]*origin{}
	for i, document := range documents {
		source := sourceOf(document.Data)
		if !strings.Contains(source, "/templates/") || !filepath.IsLocal(source) {
			continue
		}
		k := key{document.File, source}
		if _, searched := origins[k]; !searched {
			origins[k] = nil
			if file := findTemplate(files, document.File, source); file != nil {
				origins[k] = &origin{template: &template{source: source, doc: whole(file), text: file.Data}}
			}
		}
		from := origins[k]
		if from == nil && document.File.Absolute == "" {
			site := manifest.Site{
				Doc:  &manifest.Document{File: &manifest.File{Name: source, Path: source}},
				Note: fmt.Sprintf("the object starts at line %d of the input", document.Line),
			}
			from = &origin{template: &template{source: source}, piped: site}
		}
		if from != nil {
			traced := *document
			traced.Rendered, traced.Origin, documents[i] = true, from, &traced
		}
	}
}

// findTemplate looks for the chart at, in, and in charts/ below the working directory and the output's own.
func findTemplate(files workspace.FS, output *manifest.File, source string) *manifest.File {
	name, within, _ := strings.Cut(source, "/")
	for _, base := range []string{filepath.Dir(output.Path), "."} {
		for _, dir := range []string{filepath.Join(base, name), filepath.Join(base, subchartsDir, name), base} {
			file, metadata := render.FileAt(dir, within), render.FileAt(dir, MetadataName)
			if file.Absolute == output.Absolute || !workspace.HasFile(files, file.Absolute) || !workspace.Contains(files, base, file.Absolute) {
				continue
			}
			// helm template --output-dir writes the same paths, with no Chart.yaml.
			metadata.Load(files)
			if chart, _, _ := tree.Parse(metadata.Data, tree.YAML11); chart.Get("name").Str() == name {
				file.Load(files)
				return file
			}
		}
	}
	return nil
}
