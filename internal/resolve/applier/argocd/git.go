package argocd

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier/argocd/params"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// generatorSources returns the directories in which the git generators at or below an entry search.
func generatorSources(entry manifest.Field) (sources []follow.Source) {
	generator := generatorOf(entry)
	for _, nested := range generator.Generators.Elements() {
		sources = append(sources, generatorSources(nested)...)
	}
	url := generator.RepoURL.Value()
	if url == "" || strings.Contains(url, "{{") {
		return sources
	}
	for _, p := range slices.Concat(patternsOf(generator.Directories), patternsOf(generator.Files)) {
		if !p.Exclude {
			dir := fixedPart(p.Pattern.Value(), wildcards)
			sources = append(sources, follow.Source{Key: url, URL: url, Path: dir, Field: p.Pattern.Path})
		}
	}
	return sources
}

func patternsOf(list manifest.Field) []pathPattern { return manifest.Bind[[]pathPattern](list) }

const wildcards = "*?[{"

func (s *applicationSet) git(generator generatorSpec) ([]params.Set, error) {
	if s.argo == nil {
		return nil, uncheckedAt(generator.RepoURL, "its git generator reads a repository", "check it with DIR/...")
	}
	top, unchecked := s.argo.topOf(generator.RepoURL.Value(), generator.Revision.Value())
	if unchecked != nil {
		return nil, uncheckedAt(generator.RepoURL, unchecked.Why, unchecked.Help)
	}
	if patterns := patternsOf(generator.Directories); len(patterns) > 0 {
		return s.directories(generator, s.search(top, patterns, false))
	}
	return s.files(generator, top, s.search(top, patternsOf(generator.Files), true))
}

// search returns the files or directories that some pattern includes and none excludes.
func (s *applicationSet) search(top string, patterns []pathPattern, forFiles bool) (found []string) {
	var excluded []func(string) bool
	for _, pattern := range patterns {
		text := pattern.Pattern.Value()
		match := func(name string) bool {
			matched, _ := path.Match(text, name)
			return matched && !strings.Contains("/"+name, "/.")
		}
		if forFiles {
			text = strings.TrimPrefix(path.Clean(text), "/")
			match = s.fileMatcher(text)
		}
		if pattern.Exclude {
			excluded = append(excluded, match)
			continue
		}
		start := path.Dir(text[:strings.IndexAny(text+"*", wildcards)] + "x")
		if !filepath.IsLocal(start) {
			continue
		}
		walked := s.listings.Get([2]string{top, start}, func() *listing { return newListing(s.argo.Files(), top, start) })
		names := walked.dirs
		if forFiles {
			names = walked.files
		}
		for _, name := range names.candidates(text) {
			if match(name) {
				found = append(found, name)
			}
		}
	}
	if len(found) == 0 {
		s.noteEmptySearch(patterns, forFiles)
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(name string) bool {
		return slices.ContainsFunc(excluded, func(match func(string) bool) bool { return match(name) })
	})
}

func (s *applicationSet) noteEmptySearch(patterns []pathPattern, forFiles bool) {
	what, help := "directory", "correct it; it starts at the top of the repository, and * stops at a slash"
	if forFiles {
		what, help = "file", "correct it; it starts at the top of the repository"
	}
	if i := slices.IndexFunc(patterns, func(p pathPattern) bool { return !p.Exclude }); i >= 0 {
		s.noteUnmatched(patterns[i].Pattern, "no "+what+" matches "+patterns[i].Pattern.Value(), help)
	}
}

var pathspecPart = regexp.MustCompile(`\*+|\?|\[[^\]]+\]|[^*?\[]+|\[`)

// fileMatcher matches as git ls-files does, where * crosses directories, unless the new globbing is switched on.
func (s *applicationSet) fileMatcher(pattern string) func(string) bool {
	if s.argo.parameters().sets("applicationsetcontroller.enable.new.git.file.globbing", "true") {
		return func(name string) bool {
			matched, _ := doublestar.Match(pattern, name)
			return matched
		}
	}
	expression, err := regexp.Compile("^" + pathspecPart.ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part[0] == '*':
			return ".*"
		case part == "?":
			return "."
		case part[0] == '[' && len(part) > 1:
			return strings.Replace(part, "[!", "[^", 1)
		default:
			return regexp.QuoteMeta(part)
		}
	}) + "$")
	return func(name string) bool {
		return err == nil && expression.MatchString(name) || strings.HasPrefix(name, pattern+"/")
	}
}

func (s *applicationSet) directories(generator generatorSpec, dirs []string) (sets []params.Set, err error) {
	for _, dir := range dirs {
		set, err := s.withValues(generator, s.pathParameters(generator, dir, ""))
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

func (s *applicationSet) files(generator generatorSpec, top string, names []string) (sets []params.Set, err error) {
	for _, name := range names {
		file := render.FileAt(top, name)
		if !workspace.Contains(s.argo.Files(), top, file.Absolute) {
			continue
		}
		file.Load(s.argo.Files())
		first, elements, err := elementsOf(file)
		if err != nil {
			return nil, faultAt(generator.Files, fmt.Sprintf("the generator cannot read %s: %v", file.Path, err),
				"correct that file, or exclude it")
		}
		for _, element := range elements {
			s.noteFile(first, &element)
			set := asSet(&element)
			if !s.engine.Go {
				set = flatSet(set)
			}
			maps.Copy(set, s.pathParameters(generator, path.Dir(name), path.Base(name)))
			if set, err = s.withValues(generator, set); err != nil {
				return nil, err
			}
			sets = append(sets, set)
		}
	}
	return sets, nil
}

// elementsOf returns a file's first document, which is all that counts, and its sets of parameters.
// An empty file has one.
func elementsOf(file *manifest.File) (first *manifest.Document, elements []tree.Node, err error) {
	if file.Err != nil {
		return nil, nil, file.Err
	}
	for _, document := range file.Documents() {
		switch root, _, err := tree.Parse(document.Data, tree.YAML11); {
		case err != nil:
			return nil, nil, err
		case root.Kind() == tree.List:
			return document, root.Items(), nil
		case root != nil:
			return document, []tree.Node{*root}, nil
		}
	}
	return nil, []tree.Node{{}}, nil
}

// pathParameters describe a directory and, if it has a name, a file in it.
func (s *applicationSet) pathParameters(generator generatorSpec, dir, file string) params.Set {
	parts := params.Set{"basename": path.Base(dir), "basenameNormalized": params.Normalize(path.Base(dir))}
	if file != "" {
		parts["filename"], parts["filenameNormalized"] = file, params.Normalize(file)
	}
	set, segments := params.Set{"path": parts}, strings.Split(dir, "/")
	if s.engine.Go {
		parts["path"], parts["segments"] = dir, segments
	} else {
		set = flatSet(set)
		set["path"] = dir
		for i, segment := range segments {
			set[fmt.Sprintf("path[%d]", i)] = segment
		}
	}
	switch prefix := generator.PathParamPrefix; {
	case prefix == "":
		return set
	case s.engine.Go:
		return params.Set{prefix: set}
	default:
		return flatSet(params.Set{prefix: set})
	}
}
