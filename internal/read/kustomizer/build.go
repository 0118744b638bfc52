package kustomizer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/child"
	"github.com/knvet/knvet/internal/support/store"
	"github.com/knvet/knvet/internal/support/worker"
)

// build is one render of a kustomization. Its documents keep it, to find the lines of their findings.
type build struct {
	Renderer
	*reader
	request kustomize.Request
	runner  render.Runner
	// given are the objects of request.Input, and then those of its charts.
	given []*manifest.Object
	// broken are the documents among those that hold no object. They join the output, to be reported there.
	broken []*manifest.Document
	result *kustomize.Result
	parses parses

	// locating guards what is kept for finding lines.
	locating sync.Mutex
	locators manifest.Locators
	recorded map[kustomize.History][]kustomize.Object
	// digest is that of all its inputs, once a history has been asked for.
	digest store.Digest
}

// Render implements Renderer.
func (k Renderer) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	b, err := newBuild(ctx, k, env)
	if err != nil {
		return nil, err
	}
	output := &render.Output{}
	result, err := b.runWithCharts(ctx, env, output)
	if k.Top != nil && k.Top.File != nil && k.Top.File.Absolute != "" {
		output.Inputs = append(output.Inputs, k.Top.File.Absolute)
	}
	output.Inputs = slices.Compact(slices.Sorted(slices.Values(append(output.Inputs, b.inputs...))))
	_, pastLimit := errors.AsType[*child.LimitError](err)
	_, crashed := errors.AsType[worker.CrashError](err)
	switch {
	case pastLimit || crashed:
		output.Failure, err = b.ended(err), nil
	case err != nil || result == nil:
	case result.Failure != nil && result.Failure.Cause == kustomize.NotPulled:
		output.Unchecked = whyNotPulled(env.Remote, result.NotPulled)
	case result.Failure != nil:
		output.Unchecked = nil
		output.Failure, err = b.explain(result.Failure)
	default:
		b.result = result
		output.Unchecked = cmp.Or(output.Unchecked, whyNotPulled(env.Remote, result.NotPulled))
		output.Documents = append(b.documents(), b.broken...)
		b.addWarnings(output, result.Warnings)
		output.Documents = append(output.Documents, b.references()...)
		err = b.addMissingSchema(output)
	}
	return output, err
}

// BuildFails is the rule for a kustomization that does not build.
const BuildFails diag.RuleID = "kustomize-build"

// addMissingSchema reports the one failure past which a build goes on.
func (b *build) addMissingSchema(output *render.Output) error {
	if b.result.MissingSchema == nil {
		return nil
	}
	failure, err := b.explain(b.result.MissingSchema)
	if err != nil {
		return err
	}
	failure.Rule = BuildFails
	output.Warnings = append(output.Warnings, *failure)
	for _, document := range output.Documents {
		document.Doubts = document.Doubts.With(diag.BuiltWithoutSchema, "")
	}
	return nil
}

func newBuild(ctx context.Context, k Renderer, env render.Env) (_ *build, err error) {
	b := &build{
		Renderer: k,
		reader:   newReader(env, store.From(ctx), k.Dir, cmp.Or(k.Within, env.Root)),
		runner:   env.Runner(ctx),
		locators: manifest.Locators{}, recorded: map[kustomize.History][]kustomize.Object{},
	}
	// The appliers that lift the load restriction, Config Sync and Flux, also add buildMetadata.
	b.request = kustomize.Request{Dir: b.root, RootOnly: k.RootOnly, BuildMetadata: !k.RootOnly}
	b.request.Allow = kustomize.Permissions{Helm: env.Allow.Helm && env.Charts != nil, Exec: env.Allow.Exec}
	b.request.Allow.KSOPS, b.request.NumericKeys = !k.NoPlugins, k.NumericKeys
	b.request.Charts = map[kustomize.Chart][]kustomize.Rendered{}
	b.request.Pulled, b.request.PartialCharts = map[remote.Ref]kustomize.Pulled{}, map[kustomize.Chart]bool{}
	if b.request.Input, err = b.give(k.Input); err != nil {
		return nil, err
	}
	if k.Top != nil {
		b.request.Top, err = json.Marshal(k.Top.Kustomization)
	}
	return b, err
}

var buildJob = render.NewJob(kustomize.Job)

func (b *build) run(ctx context.Context, request kustomize.Request) (*kustomize.Result, error) {
	return buildJob.Run(ctx, b.runner, request, func(q kustomize.Question) []kustomize.File {
		return b.Open(q.Paths, q.WithData)
	})
}

// give adds the objects of documents to those that the build is given, and returns their text.
func (b *build) give(documents []*manifest.Document) (texts [][]byte, err error) {
	for _, document := range documents {
		parsed := document.Parse(manifest.ParseOptions{})
		if len(parsed.Objects) == 0 && len(parsed.Defects) > 0 {
			b.broken = append(b.broken, document)
		}
		for _, object := range parsed.Objects {
			data := document.Data
			if object.Doc.IsList {
				if data, err = json.Marshal(object.Tree().Plain()); err != nil {
					return nil, err
				}
			}
			b.given, texts = append(b.given, object), append(texts, data)
		}
	}
	return texts, nil
}

func (b *build) documents() []*manifest.Document {
	documents := make([]*manifest.Document, len(b.result.Objects))
	for i, object := range b.result.Objects {
		origin := &origin{build: b, index: i}
		document := &manifest.Document{Index: i, Rendered: true, Data: object.JSON, Origin: origin}
		switch source := object.Source; {
		case source.Kind == kustomize.Given:
			given := b.given[source.Input].Doc
			document.File, document.FindWritten, document.Doubts = given.File, given.FindWritten, given.Doubts
		case source.File == "":
			document.File = b.topFile()
		case source.Kind == kustomize.Read:
			document.FindWritten = sync.OnceValue(func() *manifest.Object { return b.objectAt(source.Place) })
			fallthrough
		default:
			document.File = b.file(source.File)
		}
		if b.result.HasCiphertext && bytes.Contains(object.JSON, []byte("ENC[")) {
			root, _, _ := tree.ParseJSON(object.JSON)
			document.Unknown = manifest.PathsWhere(root, manifest.IsCiphertext)
		}
		if object.Unfinished {
			document.Doubts = document.Doubts.With(diag.NotPulled, "")
		}
		documents[i] = document
	}
	return documents
}

// topFile stands for the kustomization that is being built, or for what generates it.
func (b *build) topFile() *manifest.File {
	if b.Top == nil {
		return cmp.Or(KustomizationFile(b.from, b.Dir), b.name(b.root))
	}
	if by := b.Top.setterOf(nil); b.Top.File == nil && by != nil {
		return by.object.Doc.File
	}
	return cmp.Or(b.Top.File, b.name(b.root))
}
