package flux

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/follow"
)

var artifactGenerator = schema.GroupKind{Group: "source.extensions.fluxcd.io", Kind: "ArtifactGenerator"}

// generator is an ArtifactGenerator, which makes ExternalArtifacts by copying from other sources.
type generator struct {
	declaring
	spec generatorSpec
	ctx  follow.Context
	// unchecked says why a source could not be opened.
	unchecked *diag.Unchecked
}

func newGenerator(ctx follow.Context, o *manifest.Object) *generator {
	return &generator{declaring: declaringOf(o), spec: specOf[generatorSpec](o), ctx: ctx}
}

func generatorSources(o *manifest.Object) (sources []follow.Source) {
	g := newGenerator(nil, o)
	for _, entry := range g.spec.Artifacts {
		for _, operation := range entry.Copy {
			ref, pattern := g.split(capture.ReplaceAllString(operation.From.Str(), "*"))
			if ref != nil && fixedPart(pattern) != "." {
				sources = append(sources, sourceNamed(o, *ref, fixedPart(pattern), atSpec.Key("artifacts"))...)
			}
		}
	}
	return sources
}

// openGenerated is openSource for an ExternalArtifact. Its generator is the
// cluster's, or else the only one in the repository that makes an artifact of this name.
func openGenerated(ctx follow.Context, id known.ID, sync *follow.Sync) *artifact {
	makers := func(objects []*manifest.Object) []*manifest.Object {
		return slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool {
			entry, _ := newGenerator(ctx, o).entryFor(id.Name)
			return entry < 0 || o.Namespace != id.Namespace && o.Namespace != "" && id.Namespace != ""
		})
	}
	found := makers(ctx.Applied(artifactGenerator, func(*manifest.Object) bool { return true }))
	if len(found) == 0 {
		if found = makers(ctx.Written(artifactGenerator)); len(found) != 1 {
			sync.Unchecked = &diag.Unchecked{
				Why:  "no ArtifactGenerator of its cluster makes its ExternalArtifact",
				Help: "correct the name in sourceRef, or check that artifact's files by themselves, with --applier flux",
			}
			return nil
		}
	}
	g := newGenerator(ctx, found[0])
	made := g.generate(id.Name)
	sync.Unchecked = g.unchecked
	return made
}

var capture = regexp.MustCompile(`\{\w+\}`)

// entryFor returns the index of the entry that makes an artifact, or -1, and what fills in the captures of pathPattern for it.
func (g *generator) entryFor(name string) (int, *strings.Replacer) {
	entries := g.spec.Artifacts
	for _, captures := range g.captures() {
		for i := range entries {
			if strings.EqualFold(captures.Replace(entries[i].Name), name) {
				return i, captures
			}
		}
	}
	return -1, nil
}

// captures has one replacer for each directory that pathPattern matches, or one that does nothing.
func (g *generator) captures() (all []*strings.Replacer) {
	written := g.spec.PathPattern
	if written == "" {
		return []*strings.Replacer{strings.NewReplacer()}
	}
	from, pattern := g.open(capture.ReplaceAllString(written, "*"))
	if from == nil {
		return nil
	}
	values := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, "([^/]+)") + "$")
	for _, match := range glob(from, pattern) {
		var pairs []string
		found := values.FindStringSubmatch(match)
		for i, name := range regexp.MustCompile(capture.String()+`|\*`).FindAllString(written, max(len(found)-1, 0)) {
			if name != "*" {
				pairs = append(pairs, name, found[i+1])
			}
		}
		if workspace.IsDir(from.files, from.path(match)) {
			all = append(all, strings.NewReplacer(pairs...))
		}
	}
	return all
}

// split returns the entry of sources and the pattern that "@alias/pattern" names. The entry may be nil.
func (g *generator) split(reference string) (*objectRef, string) {
	alias, pattern, _ := strings.Cut(strings.TrimPrefix(reference, "@"), "/")
	for _, source := range g.spec.Sources {
		if source.Alias == alias {
			return new(manifest.Bind[objectRef](source.Self)), inSource(pattern)
		}
	}
	return nil, ""
}

// open is split with the source's files. They are nil if the source is unchecked or lacks the pattern's directory.
func (g *generator) open(reference string) (*artifact, string) {
	ref, pattern := g.split(reference)
	if ref == nil || ref.Kind == externalArtifact {
		g.unchecked = &diag.Unchecked{
			Why: "its ArtifactGenerator copies " + reference + ", whose alias is no repository", Help: "give the alias a GitRepository or an OCIRepository",
		}
		return nil, ""
	}
	var sync follow.Sync
	from := openSource(g.ctx, sourceID(g.Object, *ref), fixedPart(pattern), &sync)
	g.unchecked = sync.Unchecked
	return from, pattern
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[]") }

// fixedPart returns the directories of a pattern that come before its first wildcard.
func fixedPart(pattern string) string {
	if !isGlob(pattern) {
		return path.Dir(pattern)
	}
	for isGlob(pattern) {
		pattern = path.Dir(pattern)
	}
	return pattern
}

// glob is fs.Glob, in which ** is no more than *.
func glob(from *artifact, pattern string) []string {
	matches := []string{"."}
	for part := range strings.SplitSeq(pattern, "/") {
		var next []string
		for _, dir := range matches {
			entries, _ := from.files.ReadDir(from.path(dir))
			for _, entry := range entries {
				if matched, _ := path.Match(part, entry.Name()); matched {
					next = append(next, path.Join(dir, entry.Name()))
				}
			}
		}
		matches = next
	}
	return matches
}

func (g *generator) generate(name string) *artifact {
	entry, captures := g.entryFor(name)
	made := newCopies(g.ctx.Files(), name)
	result := &artifact{files: made, view: made.over, top: made.top, generated: made}
	for _, operation := range g.spec.Artifacts[entry].Copy {
		written := captures.Replace(operation.From.Str())
		from, pattern := g.open(written)
		if g.unchecked != nil {
			return nil
		}
		if operation.Strategy == "Extract" {
			g.unchecked = &diag.Unchecked{Why: "its ArtifactGenerator unpacks an archive", Help: "check the archive's files by themselves, with --applier flux"}
			return nil
		}
		c := copying{into: made, from: from, base: pattern, merge: operation.Strategy == "Merge"}
		for _, exclude := range operation.Exclude {
			c.exclude = append(c.exclude, captures.Replace(exclude))
		}
		if from == nil || !c.run(pattern, strings.TrimPrefix(captures.Replace(operation.To), "@artifact")) {
			result.failure = failureAt(g.Site(operation.From.Path),
				written+" matches no file, so Flux makes no artifact "+name, "correct the pattern, or delete this copy")
			result.failure.Rule = follow.MissingPath
			break
		}
	}
	return result
}

// copying is one copy of an ArtifactGenerator, which works as cp -r does.
type copying struct {
	into *copies
	from *artifact
	// exclude matches names from the top of the source, or from base.
	exclude []string
	base    string
	merge   bool
}

// run reports whether the pattern matches anything.
func (c copying) run(pattern, to string) bool {
	if !isGlob(pattern) {
		info, err := c.from.files.Stat(c.from.path(pattern))
		if err != nil {
			return false
		}
		if info.IsDir() || strings.HasSuffix(to, "/") || c.into.isDir(inSource(to)) {
			to = path.Join(to, path.Base(pattern))
		}
		c.copy(pattern, inSource(to))
		return true
	}
	c.base = fixedPart(pattern)
	dir, whole := strings.CutSuffix(pattern, "/**")
	matches := glob(c.from, pattern)
	for _, match := range matches {
		name := match
		if whole {
			name = strings.TrimPrefix(match, dir+"/")
		}
		c.copy(match, inSource(path.Join(to, name)))
	}
	if whole && !isGlob(dir) {
		c.into.add(inSource(to), c.from.path(dir), true, false)
	}
	return len(matches) > 0
}

func (c copying) copy(name, to string) {
	info, err := c.from.files.Lstat(c.from.path(name))
	if err != nil || info.Mode()&fs.ModeSymlink != 0 || c.excludes(name) {
		return
	}
	c.into.add(to, c.from.path(name), info.IsDir(), c.merge)
	if !info.IsDir() {
		return
	}
	// Only a file that the pattern itself matches is merged.
	c.merge = false
	entries, _ := c.from.files.ReadDir(c.from.path(name))
	for _, entry := range entries {
		c.copy(path.Join(name, entry.Name()), path.Join(to, entry.Name()))
	}
}

func (c copying) excludes(name string) bool {
	return slices.ContainsFunc(c.exclude, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern, strings.TrimPrefix(name, c.base+"/")) ||
			!strings.Contains(pattern, "/") && doublestar.MatchUnvalidated(pattern, path.Base(name))
	})
}
