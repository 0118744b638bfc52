package kustomize

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/ifc"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/knvet/knvet/internal/read/remote"
)

// Builder builds one kustomization at a time, and reuses the files and bases of earlier builds.
// A process may run only one Builder at a time, since kustomize keeps its OpenAPI schema in a global.
type Builder struct {
	factory   *resmap.Factory
	validator ifc.Validator
	specs     specStore
	cache     cache
}

// NewBuilder returns a Builder that has built nothing yet.
func NewBuilder() *Builder {
	parts := provider.NewDepProvider()
	return &Builder{factory: resmap.NewFactory(parts.GetResourceFactory()), validator: parts.GetFieldValidator()}
}

// errOwnSchema asks for the build to start again, as it would in a new process.
var errOwnSchema = errors.New("a kustomization has its own OpenAPI schema")

// Build builds what the request says.
func (builder *Builder) Build(request Request, files Files) *Result {
	// The caller's map may be that of another Result.
	request.PluginOutputs = maps.Collect(maps.All(request.PluginOutputs))
	b := newBuild(builder, request, files)
	objects, err := b.guarded()
	if errors.Is(err, errOwnSchema) {
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
		b = newBuild(builder, request, files)
		b.ownSchema = true
		objects, err = b.guarded()
	}
	result := &Result{PluginOutputs: b.PluginOutputs, Transient: b.isExternal || b.History != NoHistory}
	result.NotPulled = b.notPulled
	for _, r := range distinct(b.reads) {
		result.Reads = append(result.Reads, r.path)
	}
	switch {
	case len(b.wantedRefs) > 0:
		result.WantedRefs = b.wantedRefs
	case len(b.wanted) > 0:
		result.Wanted = b.wanted
	case err != nil:
		result.Failure = b.failure(err)
	default:
		result.Objects, result.Warnings = objects, withoutMatched(b.warnings)
		result.MissingSchema, result.HasCiphertext = b.missingSchema, b.readsCiphertext
	}
	return result
}

// build is the state of one build.
type build struct {
	*Builder
	Request
	files Files
	// opened holds what Files has told, and reads lists each question in order.
	opened map[string]File
	reads  []read
	// external counts the charts, programs and downloads, any of which keeps a base out of the Builder's cache.
	external int
	// isExternal is set once the build has run a program.
	isExternal      bool
	ownSchema       bool
	warnings        []Warning
	wanted          []WantedChart
	wantedRefs      []remote.Ref
	notPulled       []remote.Ref
	readsCiphertext bool
	// missingSchema is set once the build has gone on without the file of openapi.
	missingSchema *Failure

	// entry is what is being followed, and loaded the files read for it.
	entry  Place
	loaded []loadedFile
	// refusal is why a file of the entry could not be loaded. Plugins pass on only an error's text.
	refusal *Failure
}

type loadedFile struct {
	name string
	data []byte
}

func newBuild(builder *Builder, request Request, files Files) *build {
	return &build{Builder: builder, Request: request, files: files, opened: map[string]File{}}
}

func (b *build) guarded() (objects []Object, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Failure{Cause: Panic, Words: fmt.Sprint(cause)}
		}
	}()
	top, err := b.topLayer()
	if err != nil {
		return nil, err
	}
	b.BuildMetadata = b.BuildMetadata || len(top.BuildMetadata) > 0
	a := &accumulator{}
	for i, data := range b.Input {
		resources, err := b.parse(data)
		if err != nil {
			return nil, err
		}
		if err := a.add(b.newObjects(resources, Source{Step: Step{Kind: Given}, Input: i})); err != nil {
			return nil, err
		}
	}
	if err := top.accumulate(a); err != nil {
		return nil, err
	}
	return top.finish(a)
}

// follow starts on an entry.
func (b *build) follow(entry Place) { b.entry, b.loaded, b.refusal = entry, nil, nil }

// step describes the entry that is being followed.
func (b *build) step(kind StepKind) Step {
	step := Step{Kind: kind, Place: b.entry}
	for _, file := range b.loaded {
		step.Loaded = append(step.Loaded, file.name)
	}
	return step
}

func (b *build) warn(kind WarningKind, subject string) {
	b.warnings = append(b.warnings, Warning{Kind: kind, Place: b.entry, Subject: subject})
}

func (b *build) failure(err error) *Failure {
	failure, typed := errors.AsType[*Failure](err)
	switch {
	case typed:
	case b.refusal != nil:
		failure = b.refusal
	default:
		failure = &Failure{Cause: Other, Words: err.Error()}
	}
	failure.Place, failure.Loaded = b.entry, b.step(Read).Loaded
	return failure
}

// use notes that the build runs a program, unless that is not allowed.
func (b *build) use(allowed bool, needs Cause, subject string) error {
	if !allowed {
		b.refusal = &Failure{Cause: needs, Subject: subject}
		return b.refusal
	}
	b.external++
	// A chart that the caller renders is part of the request.
	b.isExternal = b.isExternal || needs != NeedsHelm
	return nil
}

func (l *layer) asks(option string) bool {
	return slices.Contains(l.BuildMetadata, option)
}

// setSchema follows the field openapi. The first schema of a build holds for all of it.
func (l *layer) setSchema() (err error) {
	if len(l.OpenAPI) == 0 {
		return nil
	}
	if !l.b.ownSchema {
		return errOwnSchema
	}
	l.follow("openapi")
	var schema []byte
	if path, set := l.OpenAPI["path"]; set {
		schema, err = l.Load(path)
		if err != nil && l.b.failure(err).Cause == Missing {
			// The schema only says how patches merge lists, so the objects can still be checked.
			l.b.missingSchema = l.b.failure(err)
			return nil
		}
		if err != nil {
			return err
		}
	}
	return openapi.SetSchema(l.OpenAPI, schema, false)
}

func (l *layer) helpers() *resmap.PluginHelpers {
	return resmap.NewPluginHelpers(l, l.b.validator, l.b.factory, &types.PluginConfig{})
}
