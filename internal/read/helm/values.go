package helm

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// Values is one layer of a release's values: a file, or else what Field holds, as a map or as YAML text.
type Values struct {
	// File is a path from the working directory, and ChartFile one within the chart.
	File, ChartFile string
	// Optional lets that file be absent.
	Optional bool
	// Field names the file or holds the values. It is zero for a file that a setting names.
	Field Field
	// Text stands in for the field's, if that is encoded.
	Text []byte
	// Target makes the text the value of one name, as with --set or --set-file.
	Target string
	// Secret keeps the values out of the message of a failed render.
	Secret bool
}

// layer is some values, and where each is written.
type layer struct {
	// root stands at prefix among the values of the top chart.
	prefix diag.Path
	root   *tree.Node
	// site takes a node below root, and its path from there. It is nil in an archive.
	site func(*tree.Node, diag.Path) manifest.Site
	// isDefault is set on a chart's own values.
	isDefault, secret bool
}

func (j *job) loadValues(list []Values) (layers []layer, err error) {
	for _, values := range list {
		loaded, err := j.layersOf(values)
		if err != nil {
			return nil, err
		}
		for _, l := range loaded {
			l.secret = values.Secret
			layers = append(layers, l)
		}
	}
	return layers, nil
}

func (j *job) layersOf(v Values) ([]layer, error) {
	if v.ChartFile != "" && j.chart.dir != "" {
		v.File = render.FileAt(j.chart.dir, v.ChartFile).Path
	}
	switch {
	case v.File != "":
		return j.readValuesFile(v)
	case v.ChartFile != "":
		name := path.Clean(v.ChartFile)
		if _, found := j.chart.files[name]; !found && !v.Optional {
			return nil, failAt(v.Field.site(), "the chart has no file "+name, "correct or delete this entry")
		}
		if v.Target != "" {
			return v.wholeFile(j.chart.files[name]), nil
		}
		return textLayers(j.chart.file(name).Data, func(int32) manifest.Site { return v.Field.site() })
	}
	node := v.Field.Object.Tree().At(v.Field.Path)
	if v.Text == nil && node.Kind() == tree.Map {
		return []layer{{root: node, site: func(_ *tree.Node, at diag.Path) manifest.Site {
			return Field{v.Field.Object, slices.Concat(v.Field.Path, at)}.site()
		}}}, nil
	}
	if v.Text == nil {
		v.Text = []byte(scalar(node))
	}
	if v.Target != "" {
		return []layer{targetParameter(v).layer()}, nil
	}
	return textLayers(v.Text, v.Field.lineSite)
}

func (j *job) readValuesFile(v Values) ([]layer, error) {
	file := render.FileAt("", v.File)
	if v.Optional && !workspace.HasFile(j.env.Files, v.File) {
		j.inputs[file.Absolute] = true
		return nil, nil
	}
	named := manifest.Site{Doc: &manifest.Document{File: file}}
	if v.Field.Object != nil {
		named = v.Field.site()
	} else if _, err := j.env.Files.Stat(v.File); err != nil {
		return nil, fmt.Errorf("values: %s: %w", file.Path, workspace.WithoutPath(err))
	}
	saved, err := j.read(v.File, named)
	if err != nil {
		return nil, err
	}
	if v.Target != "" {
		return v.wholeFile(saved), nil
	}
	file.SetData(saved)
	layers, err := fileLayers(file)
	if slices.ContainsFunc(layers, func(l layer) bool { return l.root.Get("sops", "mac") != nil }) {
		return nil, unchecked("one of its values files is encrypted", "check the chart with sample values in the values setting")
	}
	return layers, err
}

func (v Values) wholeFile(text []byte) []layer {
	return []layer{Parameter{Name: v.Target, Field: v.Field}.layerOf(string(text))}
}

func fileLayers(file *manifest.File) ([]layer, error) {
	doc := whole(file)
	return textLayers(file.Data, func(line int32) manifest.Site {
		return manifest.Site{Doc: doc, At: diag.Position{Line: line}}
	})
}

// textLayers returns a layer for each document of a text, given the site of each of its lines.
func textLayers(text []byte, lineSite func(int32) manifest.Site) (layers []layer, err error) {
	for _, document := range (&manifest.File{Data: text}).Documents() {
		siteAt := func(at diag.Position) manifest.Site { return lineSite(int32(document.Line) + max(at.Line, 1) - 1) }
		root, _, err := tree.Parse(document.Data, tree.YAML11)
		switch syntax, isSyntax := errors.AsType[*tree.SyntaxError](err); {
		case isSyntax:
			return nil, failAt(siteAt(syntax.Position), "the YAML does not parse: "+syntax.Problem, document.SyntaxHelp(syntax))
		case err != nil:
			return nil, fmt.Errorf("%s: %w", lineSite(1).Doc.File.Path, err)
		case root.IsSet() && root.Kind() != tree.Map:
			return nil, failAt(siteAt(root.ValueStart), "Helm needs a map here, and this is "+root.Kind().String(), "write keys with their values")
		case root.IsSet():
			layers = append(layers, layer{root: root, site: func(node *tree.Node, _ diag.Path) manifest.Site { return siteAt(node.Start) }})
		}
	}
	return layers, nil
}

// merged lays the layers over each other, as helm does with several values files.
func merged(layers []layer) any {
	var values any = map[string]any{}
	for _, l := range layers {
		values = mergeAt(values, l.prefix, l.root.Plain())
	}
	return values
}

// maxIndex is Helm's limit on a list's index in a name.
const maxIndex = 65536

func mergeAt(base any, at diag.Path, over any) any {
	fields, _ := base.(map[string]any)
	if fields == nil {
		fields = map[string]any{}
	}
	switch overFields, isMap := over.(map[string]any); {
	case len(at) > 0 && at[0].InList:
		items, _ := base.([]any)
		i := min(at[0].Index, maxIndex)
		items = append(items, make([]any, max(i+1-len(items), 0))...)
		items[i] = mergeAt(items[i], at[1:], over)
		return items
	case len(at) > 0:
		fields[at[0].Key] = mergeAt(fields[at[0].Key], at[1:], over)
	case !isMap:
		return over
	default:
		for key, value := range overFields {
			fields[key] = mergeAt(fields[key], nil, value)
		}
	}
	return fields
}

// allLayers returns every layer that the templates see, strongest first.
func (j *job) allLayers() []layer {
	layers := slices.Concat(j.defaultLayers(j.chart, nil), j.layers)
	for _, parameter := range j.Parameters {
		layers = append(layers, parameter.layer())
	}
	slices.Reverse(layers)
	return layers
}

// defaultLayers returns the own values of a chart and its subcharts, weakest first.
func (j *job) defaultLayers(c *chart, prefix diag.Path) (layers []layer) {
	names := make([]string, len(c.subcharts))
	for i, subchart := range c.subcharts {
		names[i] = subchart.name()
	}
	entries, _ := c.dependencies()
	for _, entry := range entries {
		names = append(names, entry.Get("alias").Str())
	}
	for _, name := range names {
		if subchart := c.subchartCalled(name); subchart != nil && name != "" {
			layers = append(layers, j.defaultLayers(subchart, prefix.Key(name))...)
		}
	}
	if c == j.chart && len(j.Defaults) > 0 {
		return append(layers, j.defaults...)
	}
	own, _ := fileLayers(c.file(valuesName))
	for _, l := range own {
		if l.prefix, l.isDefault = prefix, true; c.dir == "" {
			l.site = nil
		}
		layers = append(layers, l)
	}
	return layers
}
