package pull

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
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

func (s *search) run(ctx context.Context) error {
	s.found, s.defined = catalog.Pins{}, map[schema.GroupKind]servedVersions{}
	clone, err := newClone(ctx, s.address())
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(clone.dir) }()
	if s.from.Commit == "" {
		if s.from.Ref = s.Ref; s.released {
			if s.from.Ref, err = clone.newestRelease(ctx); err != nil {
				return err
			}
		}
	}
	commit, all, err := clone.fetch(ctx, cmp.Or(s.from.Commit, s.from.Ref, "HEAD"))
	if err != nil {
		return err
	}
	s.from.Commit = commit
	likely, others := s.sort(all)
	if err := clone.read(ctx, likely, s.take); err != nil || !slices.ContainsFunc(s.wanted, s.lacks) {
		return err
	}
	return clone.read(ctx, others, s.take)
}

// address makes a relative path absolute, since git runs elsewhere.
func (s *search) address() string {
	if strings.Contains(s.URL, ":") || filepath.IsAbs(s.URL) {
		return s.URL
	}
	absolute, _ := filepath.Abs(filepath.Join(s.Dir, s.URL))
	return absolute
}

func (s *search) lacks(gvk schema.GroupVersionKind) bool {
	_, isDefined := s.defined[gvk.GroupKind()]
	return s.found[gvk] == nil && !isDefined
}

// sort returns the files whose names suggest a wanted kind, and the others that may hold a CRD.
func (s *search) sort(all []file) (likely, others []file) {
	for _, f := range all {
		if !s.covers(f.path) {
			continue
		}
		if gvk, isSchema := catalog.SchemaAt(f.path); isSchema {
			if slices.ContainsFunc(s.wanted, func(w schema.GroupVersionKind) bool { return catalog.InLowerCase(w) == gvk }) {
				likely = append(likely, f)
			}
			continue
		}
		switch name := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(path.Base(f.path))); {
		case s.schemasOnly || !source.IsManifestName(f.path):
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
func (s *search) take(f file, data []byte) {
	from := s.from
	from.Path = f.path
	content := &manifest.File{Name: f.path}
	content.SetData(data)
	named, isSchema := catalog.SchemaAt(f.path)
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
	return bytes.Contains(text, []byte(known.CRD.Kind)) && slices.ContainsFunc(s.wanted, func(gvk schema.GroupVersionKind) bool {
		return s.found[gvk] == nil && bytes.Contains(text, []byte(gvk.Kind)) && bytes.Contains(text, []byte(gvk.Group))
	})
}

func (s *search) takeCRD(object *manifest.Object, from catalog.Provenance) {
	crd := catalog.NewCRD(object)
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

func (s *search) keep(gvk schema.GroupVersionKind, crd *tree.Node, from catalog.Provenance) {
	if s.found[gvk] != nil {
		return
	}
	if definition := trim(crd, gvk); definition != nil {
		// A CRD that cannot be pinned counts as not found.
		_ = s.found.Add(definition, from)
	}
}
