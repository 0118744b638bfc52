package kustomizer

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/child"
)

func failureAt(site manifest.Site, problem, help string) *render.Finding {
	return &render.Finding{Doc: site.Doc, Finding: diag.Finding{At: site.At, Message: problem, Help: help}}
}

// ended describes a build whose worker had to be ended, or ended by itself.
func (b *build) ended(cause error) *render.Finding {
	help := "look for an entry that refers to itself or multiplies objects; kustomize build " + b.Dir + " is likely to do the same"
	if limit, _ := errors.AsType[*child.LimitError](cause); limit != nil && limit.Time > 0 {
		help = "raise build-timeout if the build is only slow; otherwise " + help
	}
	return failureAt(b.configAt(kustomize.Place{}).site(nil), "it "+cause.Error(), help)
}

// explain places a failure and puts it in plain words. Its error is for one that ends the run.
func (b *build) explain(f *kustomize.Failure) (*render.Finding, error) {
	site := b.siteNaming(f.Place, f.Subject)
	if f.Place.Field == nil && f.Place.Object == (kustomize.ID{}) && b.Top == nil {
		site = unplaced(site.Doc.File).site(nil)
	}
	if err := b.refusal(f, site.Doc.File); err != nil {
		return nil, err
	}
	if b.mayHoldSecret() && site.Doc.Line > 0 {
		// An inline patch need not say that it is for a Secret.
		site = withoutExcerpt(site.Doc.File, site.Doc.Line+int(site.At.Line)-1, site.At.Column)
	}
	if failure := cmp.Or(b.brokenFile(f), b.faultyKey(f), b.faultyField(f)); failure != nil {
		return failure, nil
	}
	subject := f.Subject
	switch {
	case f.Cause == kustomize.NoKustomization || f.Cause == kustomize.SeveralKustomizations:
		subject = b.name(subject).Path
	case subject != "" && b.mayBeLiteral(f.Place, subject):
		if subject = "the file that this entry names"; f.Cause == kustomize.Missing {
			return failureAt(site, subject+" does not exist", "add the file or, if that is a value, move the entry under literals"), nil
		}
	}
	if wording, known := wordings[f.Cause]; known {
		problem := strings.NewReplacer("SUBJECT", subject, "WORDS", f.Words).Replace(wording.problem)
		failure := failureAt(site, problem, wording.help)
		if f.Cause == kustomize.Missing {
			failure.Missing = subject
		}
		return failure, nil
	}
	words := b.withShownPaths(f.Words)
	problem, help, found := inPlainWords(words)
	if len(f.Loaded) > 0 {
		problem = strings.Replace(problem, "FILE", filepath.Base(f.Loaded[0]), 1)
	}
	if problem = strings.Replace(problem, "FILE", "this entry", 1); !found {
		problem, help = b.withoutSecrets(words), "fix this; kustomize build "+b.Dir+" prints the whole error"
	}
	return failureAt(site, problem, help), nil
}

// mayBeLiteral reports whether what a generator of Secrets gives as a path has the form KEY=VALUE.
func (b *build) mayBeLiteral(place kustomize.Place, path string) bool {
	if !place.Field.HasPrefix(diag.At("secretGenerator")) && !place.Field.HasPrefix(diag.At("generators")) && place.Object.Kind != "SecretGenerator" {
		return false
	}
	_, keyed := b.configAt(place).search(func(node *tree.Node) int { return points(strings.Contains(node.Str(), "="+path), 1) })
	return keyed || strings.Contains(path, "=")
}

// refusal returns the error of a failure that is no fault of the files, or nil.
func (b *build) refusal(f *kustomize.Failure, file *manifest.File) error {
	switch f.Cause {
	case kustomize.NeedsHelm:
		return &render.PermissionError{File: file, Asks: "renders a chart", Flag: render.EnableHelm}
	case kustomize.NeedsExec:
		return &render.PermissionError{File: file, Asks: "runs the plugin " + f.Subject, Flag: render.EnableExec}
	case kustomize.PastLimit:
		if len(f.Loaded) > 0 {
			file = b.file(f.Loaded[len(f.Loaded)-1])
		}
		return fmt.Errorf("%s: %w", file.Path, tree.LimitError(f.Words))
	}
	// kustomize passes on only the text of most errors.
	if program := regexp.MustCompile(`"[^"]*": ` + regexp.QuoteMeta(exec.ErrNotFound.Error())).FindString(f.Words); program != "" {
		return fmt.Errorf("building %s: %s", b.Dir, program)
	}
	return nil
}

// brokenFile finds the YAML that does not parse, in the kustomization or in the files of the entry.
func (b *build) brokenFile(f *kustomize.Failure) *render.Finding {
	var suspects []string
	switch {
	case f.Cause != kustomize.Other && f.Cause != kustomize.AliasCycle:
	case f.Place.Field == nil && f.Place.Object == kustomize.ID{}:
		suspects = []string{f.Place.File}
	case f.Cause == kustomize.AliasCycle || regexp.MustCompile(`(?i)yaml: |parse|malformed|separator`).MatchString(f.Words):
		// A generator's files may hold anything, and are never what a parser complains of.
		suspects = f.Loaded
	}
	for _, name := range suspects {
		for _, document := range b.file(name).Documents() {
			for _, defect := range document.Parse(manifest.ParseOptions{Dialect: tree.YAML12}).Defects {
				if syntax, ok := errors.AsType[*tree.SyntaxError](defect.Err); ok {
					return &render.Finding{Doc: defect.Doc, Finding: diag.Finding{
						At:      syntax.Position,
						Message: "the file does not parse: " + syntax.Problem,
						Help:    defect.Doc.SyntaxHelp(syntax),
					}}
				}
			}
		}
	}
	return nil
}

// faultyKey finds the key that keeps an object from becoming JSON.
func (b *build) faultyKey(f *kustomize.Failure) *render.Finding {
	if f.Cause != kustomize.Unencodable || f.Place.Object == (kustomize.ID{}) {
		return nil
	}
	object := b.objectAt(f.Place)
	for i := 0; object != nil && i < len(object.Ambiguities); i++ {
		switch ambiguity := object.Ambiguities[i]; ambiguity.Kind {
		case tree.RepeatedKey:
			return &render.Finding{Doc: object.Doc, Finding: diag.Finding{
				At: ambiguity.At, Message: "this key is in its map twice", Help: "keep one of the two",
			}}
		case tree.NonStringKey:
			return &render.Finding{Doc: object.Doc, Finding: diag.Finding{
				At: ambiguity.At, Message: "this key is not text", Help: "put it in quotes",
			}}
		}
	}
	return nil
}

// faultyField finds the field that keeps a kustomization from being decoded.
func (b *build) faultyField(f *kustomize.Failure) *render.Finding {
	match := regexp.MustCompile(`^invalid Kustomization: json: (?:unknown field "(\w+)"$|.*Go struct field \S+\.(\w+) of type)`).FindStringSubmatch(f.Words)
	if match == nil {
		return nil
	}
	name, k := match[1]+match[2], b.configAt(f.Place)
	site := k.site(diag.At(name))
	if k.node.Get(name) == nil {
		site = k.find(func(node *tree.Node) bool { return node.Key == name })
	}
	if match[1] != "" {
		return failureAt(site, "a kustomization has no field "+name, "correct its spelling or indentation, or delete it")
	}
	return failureAt(site, name+" has a value of the wrong type", "check its dashes and indentation, and quote what should be text")
}

// withShownPaths spells paths from the directory that the user gave. Bases are often above it.
func (b *build) withShownPaths(message string) string {
	for dir := b.root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		message = regexp.MustCompile(`(^|[\s'"\[])`+regexp.QuoteMeta(dir)+`([/\\][^\s'"\]:]*|\b)`).ReplaceAllStringFunc(message, func(match string) string {
			before, _, _ := strings.Cut(match, dir)
			return before + b.name(match[len(before):]).Path
		})
	}
	return message
}

// mayHoldSecret goes by the text of all that the build has read.
func (b *build) mayHoldSecret() bool {
	mentions := func(path string) bool { return secret.IsMentioned(b.file(path).Data) }
	return secret.IsMentioned(b.request.Top) || slices.ContainsFunc(b.request.Input, secret.IsMentioned) ||
		slices.ContainsFunc(b.inputs, mentions)
}

// withoutSecrets cuts the message where it starts to quote content, if the build may hold a secret.
func (b *build) withoutSecrets(message string) string {
	// What charts, plugins and downloads hold is not known.
	if !b.request.Allow.Exec && len(b.request.Charts) == 0 && !b.mayHoldSecret() {
		return strings.Join(strings.Fields(message), " ")
	}
	return secret.CutAtContent(message)
}
