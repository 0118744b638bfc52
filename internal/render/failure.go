package render

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/known"
	"github.com/knvet/knvet/internal/manifest"
	"github.com/knvet/knvet/internal/tree"
)

// Failure says why a kustomization does not build.
type Failure struct {
	// Doc and At are the place to look at.
	Doc           *manifest.Document
	At            tree.Position
	Problem, Help string
}

// explain prefers a fault that knvet can place to kustomize's own words.
func (b *build) explain(cause error) *Failure {
	if b.flaw != nil {
		return b.flaw
	}
	for _, path := range slices.Sorted(maps.Keys(b.files)) {
		if file := b.files[path]; known.IsKustomization(file.Name) || strings.Contains(cause.Error(), filepath.Base(path)) {
			if failure := syntaxFailure(file); failure != nil {
				return failure
			}
		}
	}
	return &Failure{
		Doc:     &manifest.Document{File: cmp.Or(b.top, b.file(b.root))},
		Problem: b.withoutSecrets(b.tidy(cause.Error())),
		Help:    "mend that, and check it with kustomize build " + b.dir,
	}
}

func syntaxFailure(file *manifest.File) *Failure {
	if ext := filepath.Ext(file.Name); ext != ".yaml" && ext != ".yml" {
		return nil
	}
	for _, document := range file.Documents() {
		_, _, err := tree.Parse(document.Data, tree.YAML12)
		if syntax, ok := errors.AsType[*tree.SyntaxError](err); ok {
			return &Failure{Doc: document, At: syntax.Position, Problem: "the file does not parse: " + syntax.Problem, Help: "correct the YAML here"}
		}
	}
	return nil
}

// tidy drops the wrapping that each layer of a build adds, and this machine's paths.
func (b *build) tidy(message string) string {
	wrapping := regexp.MustCompile(`(?s)^.*recursed (accumulation of|merging from) path '[^']*': |^accumulating resources: (accumulation err=')?`)
	for previous := ""; message != previous; {
		previous, message = message, wrapping.ReplaceAllString(message, "")
	}
	return strings.ReplaceAll(message, b.root, b.dir)
}

// withoutSecrets cuts the message where it starts to quote content, if any file of the build may hold a secret.
func (b *build) withoutSecrets(message string) string {
	for _, file := range b.files {
		if regexp.MustCompile(`(?i)kind\W+\w*secret|secretGenerator`).Match(file.Data) {
			quoting := regexp.MustCompile("\n|map\\[|\\[patch|[{`]|literal|env source|env file|key name|(?i:value)|anchor|!!|near ")
			if at := quoting.FindStringIndex(message); at != nil {
				return strings.TrimRight(message[:at[1]], " \n[{`!") + " … (the rest is withheld, as it may quote a Secret)"
			}
		}
	}
	return message
}
