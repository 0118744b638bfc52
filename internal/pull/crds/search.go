package crds

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/pull"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// search is one look into one source.
type search struct {
	repository
	wanted []schema.GroupVersionKind
	// from is the commit to read. If it has none, the source's ref decides.
	from catalog.Provenance

	found catalog.Pins
	// defined holds the kinds whose CRD was seen, whichever versions it serves.
	defined map[schema.GroupKind]servedVersions
}

func (s *search) run(ctx context.Context, request Request) error {
	s.found, s.defined = catalog.Pins{}, map[schema.GroupKind]servedVersions{}
	address := s.URL
	if path, isLocal := s.LocalPath(); isLocal && request.AllowsLocal {
		// git runs elsewhere.
		address = workspace.RealPath(workspace.Disk{}, path)
	} else if err := pull.CheckGitURL(address); err != nil {
		return err
	}
	return request.Fetcher.WithClone(ctx, address, s.read)
}

func (s *search) read(ctx context.Context, clone *pull.Clone) (err error) {
	clone.WithoutFiles = true
	if s.from.Commit == "" {
		s.from.Ref = s.Ref
		if s.released {
			s.from.Ref = clone.NewestRelease()
		}
	}
	if s.from.Commit, err = clone.Fetch(ctx, cmp.Or(s.from.Commit, s.from.Ref)); err != nil {
		return err
	}
	all, err := clone.List(ctx, s.from.Commit)
	if err != nil {
		return err
	}
	take := func(f pull.Entry, data []byte) error {
		s.take(f, data)
		return nil
	}
	likely, others := s.sort(all)
	if err := clone.Read(ctx, likely, take); err != nil || !slices.ContainsFunc(s.wanted, s.lacks) {
		return err
	}
	return clone.Read(ctx, others, take)
}

func (s *search) lacks(gvk schema.GroupVersionKind) bool {
	_, isDefined := s.defined[gvk.GroupKind()]
	return s.found[gvk] == nil && !isDefined
}

// sort returns the files whose names suggest a wanted kind, and the others that may hold a CRD.
func (s *search) sort(all []pull.Entry) (likely, others []pull.Entry) {
	for _, f := range all {
		if !f.IsFile() || !s.covers(f.Path) {
			continue
		}
		if gvk, isSchema := catalog.SchemaAt(f.Path); isSchema {
			if slices.ContainsFunc(s.wanted, func(w schema.GroupVersionKind) bool { return catalog.InLowerCase(w) == gvk }) {
				likely = append(likely, f)
			}
			continue
		}
		switch name := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(path.Base(f.Path))); {
		case s.schemasOnly || !source.IsManifestName(f.Path):
		case slices.ContainsFunc(s.wanted, func(w schema.GroupVersionKind) bool {
			// Without its last y, a kind is also the start of its plural.
			return strings.Contains(name, strings.TrimSuffix(strings.ToLower(w.Kind), "y"))
		}):
			likely = append(likely, f)
		default:
			others = append(others, f)
		}
	}
	return likely, others
}

func (s *search) covers(name string) bool {
	return len(s.Paths) == 0 || slices.ContainsFunc(s.Paths, func(pattern string) bool {
		return pattern == "." || doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}

// take keeps the wanted definitions that a file has. A file that does not parse, such as a template, has none.
func (s *search) take(f pull.Entry, data []byte) {
	from := s.from
	from.Path = f.Path
	content := &manifest.File{Name: f.Path}
	content.SetData(data)
	named, isSchema := catalog.SchemaAt(f.Path)
	for _, gvk := range s.wanted {
		if isSchema && catalog.InLowerCase(gvk) == named {
			if definition, err := catalog.DefinitionFromSchema(gvk, content.Data); err == nil {
				s.keep(gvk, definition, from)
			}
		}
	}
	for _, document := range content.Documents() {
		if !isSchema && s.mayHoldWanted(document.Data) {
			for _, object := range document.Parse(manifest.ParseOptions{TextAfterDashes: true, ItemsInherit: true}).Objects {
				s.takeCRD(object, from)
			}
		}
	}
}

func (s *search) mayHoldWanted(text []byte) bool {
	mentions := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return slices.ContainsFunc(s.wanted, func(gvk schema.GroupVersionKind) bool {
		definer, group := known.CRD.Kind, gvk.Group
		if gvk.Group == known.ConstraintGroup {
			definer, group = known.ConstraintTemplate.Kind, known.ConstraintTemplate.Group
		}
		return s.found[gvk] == nil && mentions(definer) && mentions(gvk.Kind) && mentions(group)
	})
}

func (s *search) takeCRD(object *manifest.Object, from catalog.Provenance) {
	crd := catalog.NewCRD(object)
	if crd != nil && object.Is(known.ConstraintTemplate) {
		s.takeTemplate(object, crd.Kind, from)
	}
	if crd == nil || object.GVK != known.CRD.WithVersion("v1") {
		return
	}
	s.defined[crd.Kind] = servedVersions{append(s.defined[crd.Kind].versions, crd.Served...), from}
	for _, version := range crd.Served {
		if gvk := crd.Kind.WithVersion(version); slices.Contains(s.wanted, gvk) {
			s.keep(gvk, object.Tree(), from)
		}
	}
}

func (s *search) takeTemplate(template *manifest.Object, kind schema.GroupKind, from catalog.Provenance) {
	withoutMetadata := template.Tree().Filter(func(field *tree.Node) bool { return field.Key != "metadata" })
	for _, gvk := range s.wanted {
		if gvk.GroupKind() == kind && s.found[gvk] == nil {
			// A version that constraints do not have counts as not found.
			_ = s.found.AddTemplate(withoutMetadata, gvk.Version, from)
		}
	}
}

func (s *search) keep(gvk schema.GroupVersionKind, crd *tree.Node, from catalog.Provenance) {
	if s.found[gvk] != nil {
		return
	}
	if definition := trim(crd, gvk); definition != nil {
		// A CRD that cannot be pinned counts as not found.
		_ = s.found.Add(definition, from)
	}
}
