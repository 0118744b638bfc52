// Package jsonnet renders a Jsonnet file to manifests. It evaluates in a worker, which reads through the workspace.
package jsonnet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/support/child"
	"github.com/knvet/knvet/internal/support/worker"
)

// Rule reports a file that does not evaluate to objects.
const Rule diag.RuleID = "jsonnet-render"

// Program is a Jsonnet file with all that it is given.
type Program struct {
	File *manifest.File
	// Top is the directory that no import may leave, and Libraries are those in which imports are looked for.
	Top       string
	Libraries []string
	// Arguments are for a top-level function, and Externals for std.extVar.
	Arguments, Externals []Variable
}

// Variable is a text, or else code.
type Variable struct {
	Name, Value string
	IsCode      bool
	// Field is where the value is written. It may be zero.
	Field manifest.Field
}

// evaluation is one render of a program.
type evaluation struct {
	Program
	from workspace.FS
	// files are those that it has read, in order, by their names from Top.
	files  []*manifest.File
	inputs []string
}

// Render implements render.Renderer.
func (p Program) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	e := &evaluation{Program: p, from: env.Files}
	r := request{File: e.nameOf(p.File.Absolute), Arguments: bindings(p.Arguments), Externals: bindings(p.Externals)}
	for _, library := range p.Libraries {
		r.Libraries = append(r.Libraries, e.nameOf(library))
	}
	done, err := job.Run(ctx, env.Runner(ctx), r, e.read)
	output := &render.Output{Inputs: e.inputs}
	_, pastLimit := errors.AsType[*child.LimitError](err)
	_, crashed := errors.AsType[worker.CrashError](err)
	switch {
	case pastLimit || crashed:
		output.Failure = e.failure(nil, "its evaluation "+err.Error(), "look for a loop without end, or raise build-timeout")
	case err != nil:
		return nil, err
	case done.Problem != "":
		problem, _, _ := strings.Cut(done.Problem, "\n")
		output.Failure = e.failure(done.Stack, fmt.Sprintf("%.300s", problem),
			"correct it, or the variables that it is given")
	default:
		output.Documents, output.Failure = e.documents([]byte(done.JSON))
	}
	return output, nil
}

func bindings(variables []Variable) (all []binding) {
	for _, v := range variables {
		all = append(all, binding{v.Name, v.Value, v.IsCode})
	}
	return all
}

// nameOf returns a path from Top.
func (e *evaluation) nameOf(path string) string {
	top, _ := filepath.Abs(e.Top)
	absolute, _ := filepath.Abs(path)
	name, _ := filepath.Rel(top, absolute)
	return filepath.ToSlash(name)
}

// read takes a file outside Top for one that is not there.
func (e *evaluation) read(name string) content {
	file := render.FileAt(e.Top, name)
	if !filepath.IsLocal(name) || !workspace.Contains(e.from, e.Top, file.Absolute) {
		return content{}
	}
	e.inputs = append(e.inputs, file.Absolute)
	file.Load(e.from)
	if file.Err != nil {
		return content{}
	}
	e.files = append(e.files, file)
	return content{Data: file.Data, Found: true}
}

// failure is at the innermost frame that is in a file of the repository.
func (e *evaluation) failure(stack []frame, problem, help string) *render.Finding {
	site := manifest.Site{Doc: &manifest.Document{File: e.File}}
	for _, at := range stack {
		if i := slices.IndexFunc(e.files, func(f *manifest.File) bool { return f.Name == at.File }); i >= 0 {
			site = siteIn(e.files[i], diag.Position{Line: at.Line, Column: at.Column})
			break
		}
	}
	// No render has shown whether the line feeds a Secret.
	site.Doc = site.Doc.Concealed()
	return new(render.FindingAt(site, diag.Finding{Rule: Rule, Message: "the Jsonnet fails: " + problem, Help: help}))
}

func siteIn(file *manifest.File, at diag.Position) manifest.Site {
	return manifest.Site{Doc: &manifest.Document{File: file, Line: 1, Data: file.Data}, At: at}
}

// documents takes one object, or a list of them.
func (e *evaluation) documents(output []byte) (documents []*manifest.Document, _ *render.Finding) {
	var items []json.RawMessage
	if json.Unmarshal(output, &items) != nil {
		items = []json.RawMessage{output}
	}
	for i, item := range items {
		var header struct {
			Kind string `json:"kind"`
		}
		if json.Unmarshal(item, &header) != nil || header.Kind == "" {
			return nil, e.failure(nil, "it gives something other than an object with a kind, or a list of those",
				"return the objects in a flat list; a file that others import needs the extension .libsonnet")
		}
		documents = append(documents, &manifest.Document{File: e.File, Index: i, Data: item, Rendered: true, Origin: e})
	}
	return documents, nil
}
