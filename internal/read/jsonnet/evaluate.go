package jsonnet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	gojsonnet "github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"

	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/support/worker"
)

// job evaluates a file in a worker. Its paths are slash-separated, and start at the top of the repository.
var job = render.NewJob(worker.Define("jsonnet", func() worker.Handler[request, string, content, result] {
	return evaluate
}))

type request struct {
	File                 string
	Libraries            []string
	Arguments, Externals []binding
}

type binding struct {
	Name, Value string
	IsCode      bool
}

// content answers for the file at a path.
type content struct {
	Data  []byte
	Found bool
}

type result struct {
	JSON string
	// Problem is set if it fails, and Stack then leads from the place of the fault to its callers.
	Problem string
	Stack   []frame
}

type frame struct {
	File         string
	Line, Column int32
}

func evaluate(r request, read func(string) content) (done result) {
	vm := gojsonnet.MakeVM()
	vm.SetTraceOut(io.Discard)
	vm.Importer(&importer{read: read, libraries: r.Libraries, files: map[string]*gojsonnet.Contents{}})
	vm.ErrorFormatter = errorRecorder{vm.ErrorFormatter, &done}
	bindAll(r.Arguments, vm.TLAVar, vm.TLACode)
	bindAll(r.Externals, vm.ExtVar, vm.ExtCode)
	text, err := vm.EvaluateFile(r.File)
	if err != nil {
		done.Problem = cmp.Or(done.Problem, err.Error())
	}
	done.JSON = text
	return done
}

func bindAll(bindings []binding, asText, asCode func(name, value string)) {
	for _, b := range bindings {
		if b.IsCode {
			asCode(b.Name, b.Value)
		} else {
			asText(b.Name, b.Value)
		}
	}
}

// errorRecorder keeps the places of an error, which the library gives only to its formatter.
type errorRecorder struct {
	gojsonnet.ErrorFormatter
	into *result
}

// Format implements gojsonnet.ErrorFormatter.
func (e errorRecorder) Format(err error) string {
	add := func(at ast.LocationRange) {
		if at.File != nil && at.Begin.Line > 0 {
			e.into.Stack = append(e.into.Stack, frame{
				string(at.File.DiagnosticFileName), int32(at.Begin.Line), int32(at.Begin.Column),
			})
		}
	}
	type staticError interface {
		error
		Loc() ast.LocationRange
	}
	if failed, isRuntime := errors.AsType[gojsonnet.RuntimeError](err); isRuntime {
		e.into.Problem = failed.Msg
		for _, call := range slices.Backward(failed.StackTrace) {
			add(call.Loc)
		}
	} else if failed, isStatic := errors.AsType[staticError](err); isStatic {
		at := failed.Loc()
		e.into.Problem = strings.TrimSpace(strings.TrimPrefix(failed.Error(), at.String()))
		add(at)
	}
	return err.Error()
}

// importer looks beside the importing file, and then in the libraries from last to first.
type importer struct {
	read      func(string) content
	libraries []string
	// files holds nil for a path that has none. The library needs the same Contents for a path each time.
	files map[string]*gojsonnet.Contents
}

// Import implements gojsonnet.Importer.
func (i *importer) Import(from, name string) (gojsonnet.Contents, string, error) {
	if path.IsAbs(name) {
		return gojsonnet.Contents{}, "", fmt.Errorf("the import %q is an absolute path", name)
	}
	for _, dir := range slices.Backward(append(slices.Clone(i.libraries), path.Dir(from))) {
		if found := path.Join(dir, name); i.contentsOf(found) != nil {
			return *i.files[found], found, nil
		}
	}
	return gojsonnet.Contents{}, "", fmt.Errorf("the import %q is neither beside this file nor in a library", name)
}

func (i *importer) contentsOf(name string) *gojsonnet.Contents {
	if _, asked := i.files[name]; !asked {
		i.files[name] = nil
		if answer := i.read(name); answer.Found {
			i.files[name] = new(gojsonnet.MakeContentsRaw(answer.Data))
		}
	}
	return i.files[name]
}
