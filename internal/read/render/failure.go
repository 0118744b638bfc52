package render

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Failure says why a kustomization does not build.
type Failure struct {
	// Rule reports it. That is kustomize-build if it is empty.
	Rule diag.RuleID
	// Doc and At are the place to look at.
	Doc           *manifest.Document
	At            diag.Position
	Problem, Help string
}

// explain prefers a fault that knvet can place to kustomize's own words.
func (b *build) explain(cause error) *Failure {
	dir, words := unwrap(cause.Error())
	layer := cmp.Or(b.top, b.file(b.root))
	for _, name := range known.KustomizationNames {
		layer = cmp.Or(b.files[filepath.Join(dir, name)], layer)
	}
	if failure := cmp.Or(b.flaw, b.missingEntry(layer, words), b.brokenFile(layer, words), unknownField(layer, words)); failure != nil {
		return failure
	}
	words = b.withShownPaths(words)
	problem, help, found := inPlainWords(words)
	if !found {
		problem, help = b.withoutSecrets(words), "mend that; kustomize build "+b.dir+" prints the whole error"
	}
	return &Failure{Doc: &manifest.Document{File: layer}, Problem: problem, Help: help}
}

// unwrap drops what each layer of a build adds to an error. It also returns the directory of the innermost.
func unwrap(message string) (dir, words string) {
	quoted := regexp.MustCompile(`(accumulateDirectory:|loader\.New) (".*")$`)
	for at := quoted.FindStringSubmatchIndex(message); at != nil; at = quoted.FindStringSubmatchIndex(message) {
		inner, _ := strconv.Unquote(message[at[4]:])
		message = message[:at[0]] + inner
	}
	layers := regexp.MustCompile(`(?s)^.*(?:recursed accumulation of|recursed merging from|couldn't make target for) path '(.*?)': `)
	if layer := layers.FindStringSubmatch(message); layer != nil {
		dir, message = layer[1], message[len(layer[0]):]
	}
	// kustomize tries each entry as a file and then as a directory, and tells of both.
	noise := regexp.MustCompile("(?s)accumulating (resources|components): |accumulation err='(accumulating resources from '[^']*': read [^']*: is a directory': )?|" +
		"': must build at directory.*|: unable to run: 'helm .*|trouble configuring builtin \\w+ with config: `\n.*\n`: ")
	return dir, strings.TrimSpace(noise.ReplaceAllString(message, ""))
}

// missingEntry points at the entry of a kustomization that names what is not there.
func (b *build) missingEntry(layer *manifest.File, words string) *Failure {
	root, _, _ := tree.Parse(layer.Data, tree.YAML11)
	var name string
	entry := findString(root, func(entry *tree.Node) bool {
		// A generator's file may be given as KEY=PATH.
		name = entry.Text[strings.Index(entry.Text, "=")+1:]
		path := filepath.Join(filepath.Dir(layer.Absolute), name)
		return name != "" && !b.Exists(path) && (strings.Contains(words, path+":") || strings.Contains(words, path+"'"))
	})
	if entry == nil {
		return nil
	}
	failure := failureAt(layer, entry, name+" does not exist", "add it, or correct or delete this entry")
	if name != entry.Text {
		// It may be a secret that was meant for literals.
		failure.Problem, failure.Help = "the file that this entry names after = does not exist", "add the file or, if that is a value, move the entry under literals"
	}
	return failure
}

func unknownField(layer *manifest.File, words string) *Failure {
	match := regexp.MustCompile(`^invalid Kustomization: json: unknown field "(\w+)"$`).FindStringSubmatch(words)
	root, _, _ := tree.Parse(layer.Data, tree.YAML11)
	if match == nil || root.Get(match[1]) == nil {
		return nil
	}
	return failureAt(layer, root.Get(match[1]), "a kustomization has no field "+match[1], "correct its spelling or indentation, or delete it")
}

func failureAt(file *manifest.File, node *tree.Node, problem, help string) *Failure {
	return &Failure{Doc: &manifest.Document{File: file, Line: 1, Data: file.Data}, At: node.Start, Problem: problem, Help: help}
}

// brokenFile finds the YAML that does not parse, in the kustomization or in the last file that was read.
func (b *build) brokenFile(layer *manifest.File, words string) *Failure {
	if len(b.read) == 0 {
		return nil
	}
	suspects := []*manifest.File{layer}
	// A generator's files may hold anything, and are never what a parser complains of.
	if regexp.MustCompile(`(?i)yaml: |parse|malformed`).MatchString(words) {
		suspects = append(suspects, b.read[len(b.read)-1])
	}
	for _, file := range suspects {
		for _, document := range file.Documents() {
			_, _, err := tree.Parse(document.Data, tree.YAML12)
			if syntax, ok := errors.AsType[*tree.SyntaxError](err); ok {
				return &Failure{Doc: document, At: syntax.Position, Problem: "the file does not parse: " + syntax.Problem, Help: "correct the YAML here"}
			}
		}
	}
	return nil
}

// withShownPaths spells paths from the directory that the user gave. Bases are often above it.
func (b *build) withShownPaths(message string) string {
	for dir := b.root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		message = regexp.MustCompile(`(^|[\s'"\[])`+regexp.QuoteMeta(dir)+`([/\\][^\s'"\]:]*|\b)`).ReplaceAllStringFunc(message, func(match string) string {
			before, _, _ := strings.Cut(match, dir)
			return before + b.file(match[len(before):]).Path
		})
	}
	return message
}

// withoutSecrets cuts the message where it starts to quote content, if the build may hold a secret.
func (b *build) withoutSecrets(message string) string {
	secret := regexp.MustCompile(`(?i)kind\W+\w*secret|secretGenerator`)
	// What charts, plugins and downloads hold is not known.
	if b.allow == (Permissions{}) && !slices.ContainsFunc(b.read, func(file *manifest.File) bool { return secret.Match(file.Data) }) {
		return strings.Join(strings.Fields(message), " ")
	}
	quoting := regexp.MustCompile("\n|map\\[|\\[patch|[{`\"]|literal sources|env source files|file sources|key name|(?i:\\bvalue\\b)|anchor|!!|near |number ")
	if at := quoting.FindStringIndex(message); at != nil {
		return strings.TrimRight(message[:at[1]], " \n[{`!\"") + " … (the rest is withheld, as it may quote a Secret)"
	}
	return message
}
