package flux

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// build renders a Kustomization in the controller's order: it builds,
// decrypts, substitutes, and adds the common metadata.
type build struct {
	kustomization
	from *artifact
	dir  string
	// postBuild is nil if the Kustomization has none.
	postBuild                                   *postBuild
	decrypts, noRemoteBases, refusesNumericKeys bool
}

// Render implements render.Renderer.
func (b *build) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	output, err := b.from.render(ctx, env, b.kustomize)
	if err != nil || output.Failure != nil {
		return output, err
	}
	output.Warnings = slices.DeleteFunc(output.Warnings, b.isOfInheritedPatch)
	variables := b.postBuild.variables(b.placeholders())
	if output.Failure = variables.invalidName(); output.Failure != nil {
		output.Documents = nil
	}
	e := &edits{Decrypts: b.decrypts, Variables: variables, Common: b.commonEntries(b.spec.CommonMetadata)}
	return output, e.applyTo(ctx, output.Documents)
}

// isOfInheritedPatch recognizes a default that another file gives to many Kustomizations, and that need not
// match in each.
func (b *build) isOfInheritedPatch(warning render.Finding) bool {
	if warning.Rule != kustomizer.UnmatchedPatch || warning.Doc.File.Path == b.Doc.File.Path {
		return false
	}
	for _, p := range b.spec.Patches {
		if b.Site(p.Self.Path).Doc.File.Path == warning.Doc.File.Path {
			return true
		}
	}
	return false
}

func (b *build) kustomize(ctx context.Context, env render.Env) (*render.Output, error) {
	if !workspace.IsDir(env.Files, b.dir) {
		return &render.Output{Failure: b.noDirectory()}, nil
	}
	top, err := openTop(ctx, source.Directory{Files: env.Files, Path: b.dir, Absolute: workspace.Abs(b.dir)})
	if err != nil {
		return nil, err
	}
	if top.Kustomization != nil {
		if failure := top.customize(b, env.Files); failure != nil {
			return &render.Output{Failure: failure}, nil
		}
		top.noteNothingListed()
	}
	top.noRemoteBases, top.refusesNumericKeys = b.noRemoteBases, b.refusesNumericKeys
	output, err := top.build(ctx, env)
	if err == nil && b.decrypts && output.Failure != nil && failsOnEncryptedPatch(env.Files, output) {
		output.Failure, output.Unchecked = nil, &diag.Unchecked{
			Why:  "SOPS has encrypted even the kind or the name of one of its patches",
			Help: "encrypt only the values, with encrypted_regex in .sops.yaml",
		}
	}
	return output, err
}

func (b *build) noDirectory() *render.Finding {
	name := b.spec.Dir.Str()
	problem, help := "the source leaves "+name+" out of its artifact", bringItBack
	switch {
	case workspace.HasFile(b.from.files, b.dir):
		problem, help = "the path "+name+" is a file", "name its directory"
	case b.from.generated != nil:
		problem, help = "the ArtifactGenerator copies nothing to "+name, "give a path in the artifact, as the to of a copy has it"
	}
	failure := failureAt(b.Site(atPath), problem, help)
	failure.Rule = follow.MissingPath
	return failure
}

func failureAt(site manifest.Site, problem, help string) *render.Finding {
	return &render.Finding{Doc: site.Doc, Finding: diag.Finding{At: site.At, Message: problem, Help: help}}
}

// Directory renders a directory as a Kustomization with no more than a path would.
// Its variables and encrypted values stay as they are.
type Directory source.Directory

// Render implements render.Renderer.
func (d Directory) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	selected := newSelection(env.Files, cmp.Or(env.Root, d.Path), repositorySpec{})
	env = env.WithFiles(&checkout{FS: env.Files, selection: selected})
	d.Files = env.Files
	top, err := openTop(ctx, source.Directory(d))
	if err != nil {
		return nil, err
	}
	return top.build(ctx, env)
}

// build runs kustomize as Flux does: with no plugin and no Helm, whatever the flags allow.
func (t *top) build(ctx context.Context, env render.Env) (*render.Output, error) {
	env.Allow.Helm, env.Allow.Exec = false, false
	output, err := kustomizer.Renderer{
		Dir: t.dir, Top: t.Kustomization, NoRemoteBases: t.noRemoteBases, NoPlugins: true,
		NumericKeys: !t.refusesNumericKeys,
	}.Render(ctx, env)
	if denied, is := errors.AsType[*render.PermissionError](err); is {
		output, err = &render.Output{Failure: notInFlux(denied), Inputs: []string{denied.File.Absolute}}, nil
	}
	if err != nil {
		return nil, err
	}
	switch {
	case output.Failure != nil && t.clash != nil:
		output.Failure = t.clash
	case len(t.broken) > 0:
		// A patch may be for an object of a broken file.
		output.Failure, output.Warnings = nil, nil
	case !slices.ContainsFunc(output.Documents, func(d *manifest.Document) bool { return d.Line == 0 }):
		// Until flux bootstrap fills the directory, its patches have nothing to match.
		output.Warnings = nil
	}
	output.Documents, output.Warnings = slices.Concat(output.Documents, t.broken), slices.Concat(output.Warnings, t.misread)
	output.Inputs = slices.Concat(output.Inputs, t.inputs)
	return output, nil
}

func notInFlux(denied *render.PermissionError) *render.Finding {
	root, _, _ := tree.Parse(denied.File.Data, tree.YAML12)
	at := cmp.Or(root.Get("helmCharts").Position(), root.Get("helmChartInflationGenerator").Position(), root.Get("kind").Position())
	help := "commit the plugin's output in its place"
	if denied.Flag == render.EnableHelm {
		help = "install the chart with a HelmRelease"
	}
	return failureAt(siteIn(denied.File, at), "this file "+denied.Asks+", which Flux never allows", help)
}

func siteIn(file *manifest.File, at diag.Position) manifest.Site {
	return manifest.Site{Doc: &manifest.Document{File: file, Line: 1, Data: file.Data}, At: at}
}
