package helm

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
)

// Values is one layer of a release's values: a file, or else what Field holds, as a map or as YAML text.
type Values struct {
	// File is a path from the working directory, and ChartFile one within the chart.
	File, ChartFile, URL string
	// Optional lets that file be absent.
	Optional bool
	// Field names the file or holds the values. It is zero for a file that a setting names.
	Field Field
	// Text stands in for the field's.
	Text []byte
	// Target makes the text the value of one name. It is read in the Form, or from a file as by --set-file.
	Target string
	Form   sdk.Form
	// asTextHelp says how to keep a value of the Form Set from becoming a number or a boolean.
	asTextHelp string
	// FirstDocument ignores the rest of the text.
	FirstDocument bool
}

// Parameter returns one value as Argo CD gives it to --set or --set-string: a comma in it needs no backslash.
func Parameter(name, value string, asText bool, field Field) Values {
	if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
		value = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
	}
	v := Values{Target: name, Text: append([]byte{}, value...), Form: sdk.Set, Field: field}
	if asText {
		v.Form = sdk.SetString
	} else {
		v.asTextHelp = "forceString: true keeps it text"
	}
	return v
}

func (j *job) loadValues(list []Values) (layers []layer, err error) {
	for _, values := range list {
		loaded, err := j.layersOf(values)
		if err != nil {
			return nil, err
		}
		if values.FirstDocument {
			loaded = loaded[:min(len(loaded), 1)]
		}
		for _, l := range loaded {
			if l.encoded.Form == sdk.JSON {
				text, err := json.Marshal(l.root.Plain())
				if err != nil {
					return nil, err
				}
				l.encoded.Text = string(text)
			}
			layers = append(layers, l)
		}
	}
	return layers, nil
}

func (j *job) layersOf(v Values) ([]layer, error) {
	switch {
	case v.ChartFile != "" && j.chart == nil:
		return nil, nil
	case v.ChartFile != "" && j.chart.dir != "":
		v.File = render.FileAt(j.chart.dir, v.ChartFile).Path
		return j.readValuesFile(v)
	case v.File != "":
		return j.readValuesFile(v)
	case v.URL != "":
		text, err := j.readRemote(remote.Ref{Kind: remote.File, URL: v.URL}, v.Field)
		if err != nil {
			return nil, err
		}
		return v.layersIn(text)
	case v.ChartFile != "":
		name := path.Clean(v.ChartFile)
		if _, found := j.chart.files[name]; !found && !v.Optional {
			return nil, failAt(v.Field.site(), "the chart has no file "+name, "correct or delete this entry")
		}
		return v.layersIn(j.chart.files[name])
	}
	node := v.Field.Object.Tree().At(v.Field.Path)
	if v.Text == nil && node.Kind() == tree.Map {
		return []layer{{root: node, writtenAs: asMap, field: v.Field}}, nil
	}
	if v.Text == nil {
		v.Text = []byte(scalar(node))
	}
	if v.Target != "" {
		return v.targetLayer(v.Form, v.Text)
	}
	return textLayers(v.Text, layer{writtenAs: asText, field: v.Field})
}

// layersIn reads a file that has no line to edit.
func (v Values) layersIn(saved []byte) ([]layer, error) {
	if v.Target != "" {
		return v.targetLayer(sdk.SetFile, saved)
	}
	var file manifest.File
	file.SetData(saved)
	return textLayers(file.Data, layer{writtenAs: asOneField, field: v.Field})
}

func (j *job) readValuesFile(v Values) ([]layer, error) {
	file := render.FileAt("", v.File)
	if v.Optional && !workspace.HasFile(j.env.Files, v.File) {
		j.inputs[file.Absolute] = true
		return nil, nil
	}
	var named place
	if v.Field.Object != nil {
		named = v.Field
	} else if _, err := j.env.Files.Stat(v.File); err != nil {
		return nil, fmt.Errorf("values: %s: %w", file.Path, workspace.WithoutPath(err))
	}
	saved, err := j.read(v.File, named)
	if err != nil {
		return nil, err
	}
	if v.Target != "" {
		return v.targetLayer(sdk.SetFile, saved)
	}
	file.SetData(saved)
	layers, err := fileLayers(file)
	if slices.ContainsFunc(layers, func(l layer) bool { return l.root.Get("sops", "mac") != nil }) {
		return nil, unchecked("one of its values files is encrypted",
			"check the chart with sample values in the values setting")
	}
	return layers, err
}

func (v Values) targetLayer(form sdk.Form, text []byte) ([]layer, error) {
	l := layer{encoded: sdk.Layer{Form: form, Name: v.Target, Text: string(text)}, writtenAs: asOneField, field: v.Field}
	l.asTextHelp = v.asTextHelp
	values, err := l.encoded.Over(map[string]any{})
	if err == nil {
		l.root, err = tree.From(values)
	}
	if err != nil {
		// Helm's own words would quote the value.
		return nil, failAt(concealed(v.Field.site()), "Helm cannot read the value of "+v.Target+" as --set would",
			"put a backslash before each comma in it, or correct the name")
	}
	return []layer{l}, nil
}

func fileLayers(file *manifest.File) ([]layer, error) {
	return textLayers(file.Data, layer{writtenAs: asFile, file: whole(file)})
}

// textLayers returns a copy of a layer for each document of a text.
func textLayers(text []byte, l layer) (layers []layer, err error) {
	for _, document := range (&manifest.File{Data: text}).Documents() {
		l.linesBefore = int32(document.Line) - 1
		l.root, _, err = tree.Parse(document.Data, tree.YAML11)
		switch syntax, isSyntax := errors.AsType[*tree.SyntaxError](err); {
		case isSyntax:
			return nil, failAt(concealed(l.lineSite(syntax.Line)), "the values are not valid YAML: "+syntax.Problem,
				document.SyntaxHelp(syntax))
		case err != nil:
			return nil, fmt.Errorf("%s: %w", l.lineSite(1).Doc.File.Path, err)
		case l.root.IsSet() && l.root.Kind() != tree.Map:
			return nil, failAt(concealed(l.lineSite(l.root.ValueStart.Line)),
				"Helm needs a map of values here, and this is "+l.root.Kind().String(), "write keys with their values")
		case l.root.IsSet():
			layers = append(layers, l)
		}
	}
	return layers, nil
}

// concealed keeps a line of values from being shown, where no render has told whether it feeds a Secret.
func concealed(site manifest.Site) manifest.Site {
	site.Doc = site.Doc.Concealed()
	return site
}
