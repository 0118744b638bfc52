package kustomize

import "github.com/knvet/knvet/internal/support/worker"

// Question is a call of Files.Open that a build makes from its worker.
type Question struct {
	Paths    []string
	WithData bool
}

// Job is a build in a worker, which keeps the bases that it has built.
var Job = worker.Define("kustomize", func() worker.Handler[Request, Question, []File, *Result] {
	builder := NewBuilder()
	return func(request Request, ask func(Question) []File) *Result {
		return builder.Build(request, askedFiles(ask))
	}
})

type askedFiles func(Question) []File

// Open implements Files.
func (ask askedFiles) Open(paths []string, withData bool) []File {
	return ask(Question{paths, withData})
}
