package argocd

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/jsonnet"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	plain "github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
)

// directory is a source of plain manifests.
type directory struct {
	dir, top              string
	recurse, anyExtension bool
	include, exclude      string
	// jsonnet is the program of each Jsonnet file, less the file.
	jsonnet jsonnet.Program
}

func (s *source) directory() render.Renderer {
	options := s.Directory.Jsonnet
	program := jsonnet.Program{
		Top: s.top, Libraries: []string{s.dir},
		Arguments: s.jsonnetVariables(options.TLAs), Externals: s.jsonnetVariables(options.ExtVars),
	}
	for _, library := range options.Libs {
		dir := filepath.Join(s.top, library.Value())
		if !workspace.Contains(s.argo.Files(), s.top, dir) {
			s.fault(library, "the library lies outside the repository", "correct its path, which starts at the top")
			return nil
		}
		program.Libraries = append(program.Libraries, dir)
	}
	return directory{
		dir: s.dir, top: s.top, recurse: s.Directory.Recurse, anyExtension: s.Directory.DisableExtensionFilter,
		include: s.Directory.Include, exclude: s.Directory.Exclude, jsonnet: program,
	}
}

func (s *source) jsonnetVariables(written []jsonnetVariable) (variables []jsonnet.Variable) {
	for _, v := range written {
		variables = append(variables, jsonnet.Variable{
			Name: v.Name, Value: s.expand(v.Value.Value()), IsCode: v.Code, Field: v.Value,
		})
	}
	return variables
}

// Render implements render.Renderer.
func (d directory) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	output := &render.Output{}
	var files, programs []*manifest.File
	for _, file := range d.list(env.Files, ".") {
		switch {
		case env.Excluded != nil && env.Excluded(file):
		case !workspace.Contains(env.Files, d.top, file.Absolute):
			return failure(file, "the link leads out of the repository", "put the file itself here"), nil
		case path.Ext(file.Name) == ".jsonnet":
			programs = append(programs, file)
		default:
			files = append(files, file)
		}
	}
	if err := plain.Load(ctx, env.Files, files); err != nil {
		return nil, err
	}
	for _, file := range files {
		if skipsFile(file) && isMeantAsManifest(file) {
			output.Warnings = append(output.Warnings, skipped(file))
			output.Inputs = append(output.Inputs, file.Absolute)
		}
	}
	files = slices.DeleteFunc(files, skipsFile)
	for _, file := range files {
		output.Inputs = append(output.Inputs, file.Absolute)
	}
	// Its patches and bases, read as manifests, would only bury that one fault.
	if i := slices.IndexFunc(files, func(f *manifest.File) bool { return known.IsKustomization(f.Name) }); i >= 0 {
		output.Failure = failure(files[i],
			"the source is a plain directory, so Argo CD would send this kustomization to the cluster as an object",
			"to have it built, name its directory as the path and delete the source's directory options; "+
				"otherwise exclude it there").Failure
		return output, nil
	}
	if i := slices.IndexFunc(files, holdsSeveralValues); i >= 0 {
		output.Failure = failure(files[i], "Argo CD takes only one object from a JSON file, and this has more",
			"put each in a file of its own, or all in a List").Failure
		return output, nil
	}
	var err error
	if output.Documents, err = plain.Documents(ctx, env.Files, files); err != nil {
		return nil, err
	}
	return output, d.evaluate(ctx, env, programs, output)
}

// evaluate adds what Jsonnet files make to the output.
func (d directory) evaluate(ctx context.Context, env render.Env, files []*manifest.File, output *render.Output) error {
	for _, file := range files {
		program := d.jsonnet
		program.File = file
		made, err := program.Render(ctx, env)
		if err != nil {
			return err
		}
		output.Documents = append(output.Documents, made.Documents...)
		output.Inputs = append(output.Inputs, made.Inputs...)
		output.Failure = cmp.Or(output.Failure, made.Failure)
	}
	return nil
}

// UnreadFile is the rule for a manifest that the applier passes over.
const UnreadFile diag.RuleID = "unread-file"

// isMeantAsManifest is false for a file that asks to be skipped.
func isMeantAsManifest(file *manifest.File) bool {
	return manifest.ResemblesObject(file.Data) && !bytes.Contains(file.Data, []byte("+argocd:skip-file-rendering"))
}

func skipped(file *manifest.File) render.Finding {
	return render.Finding{Doc: &manifest.Document{File: file}, Finding: diag.Finding{
		Rule: UnreadFile,
		Message: "Argo CD takes this file for no manifest and passes over it, " +
			"so it is neither applied nor checked, and what it made may be pruned",
		Help: "make it parse, with apiVersion, kind and metadata spelt so; " +
			"if it is no manifest, add the comment # +argocd:skip-file-rendering",
	}}
}

func holdsSeveralValues(file *manifest.File) bool {
	decoder := json.NewDecoder(bytes.NewReader(file.Data))
	return file.IsJSON() && decoder.Decode(new(json.RawMessage)) == nil && decoder.More()
}

func failure(file *manifest.File, problem, help string) *render.Output {
	return &render.Output{Failure: &render.Finding{Doc: &manifest.Document{File: file}, Finding: diag.Finding{
		Rule: InvalidApplication, Message: problem, Help: help,
	}}}
}

// list returns the files that the options select. Links to directories, and broken ones, are passed over.
func (d directory) list(from workspace.FS, within string) (files []*manifest.File) {
	entries, err := from.ReadDir(filepath.Join(d.dir, within))
	if err != nil {
		unread := render.FileAt(d.dir, within)
		unread.Err = workspace.WithoutPath(err)
		return []*manifest.File{unread}
	}
	for _, entry := range entries {
		name := path.Join(within, entry.Name())
		switch {
		case entry.IsDir() && d.recurse && entry.Name() != ".git":
			files = append(files, d.list(from, name)...)
		case entry.IsDir() || !d.selects(name):
		default:
			if info, err := from.Stat(filepath.Join(d.dir, name)); err == nil && info.Mode().IsRegular() {
				files = append(files, render.FileAt(d.dir, name))
			}
		}
	}
	return files
}

func (d directory) selects(name string) bool {
	return (d.anyExtension || slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))) &&
		(d.exclude == "" || !matches(d.exclude, name)) && (d.include == "" || matches(d.include, name))
}
