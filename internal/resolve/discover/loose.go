package discover

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// collectLoose accounts for each file below a DIR that no sync reads.
func (s *search) collectLoose(ctx context.Context, repository *Repository) error {
	seen := pathSet{}
	for _, sc := range s.scopes {
		if sc.filtered {
			continue
		}
		references := pathSet{}
		for _, path := range sc.settings.References() {
			references[workspace.RealPath(s.env.Files, path)] = true
		}
		files := slices.DeleteFunc(slices.Clone(s.index.Below(sc.named)), func(f *manifest.File) bool {
			accounted := seen[f.Absolute] || s.coverage.read[f.Absolute] || s.namedAlone.holds(f.Absolute) || f.IsKptfile() ||
				slices.Contains(sc.layers.files, f.Absolute)
			seen[f.Absolute] = true
			return accounted || sc.excludes(f.Absolute)
		})
		loose := make([]*Sync, len(files))
		if err := parallel.Each(ctx, len(files), func(i int) error {
			if !references.holds(files[i].Absolute) {
				loose[i] = s.readLoose(sc, files[i])
			}
			return nil
		}); err != nil {
			return err
		}
		for i, sync := range loose {
			if sync != nil {
				repository.Loose = append(repository.Loose, sync)
			} else if !files[i].IsJSON() {
				repository.OtherFiles++
			}
		}
	}
	s.notePassedOver(repository)
	return nil
}

// notePassedOver names what looks like manifests and is read by nothing, unless a package has a finding for it.
func (s *search) notePassedOver(repository *Repository) {
	reported := pathSet{}
	for _, sync := range repository.Syncs {
		for _, entry := range sync.Package.Listing.PassedOver {
			reported[entry.Absolute] = true
		}
	}
	var names []string
	for _, entry := range s.index.PassedOver {
		inScope := slices.ContainsFunc(s.scopes, func(sc *scope) bool {
			return !sc.filtered && workspace.Within(entry.Absolute, sc.named) && !sc.excludes(entry.Absolute)
		})
		if inScope && !entry.IsLink && !entry.IsHidden() && !reported[entry.Absolute] && !s.coverage.read[entry.Absolute] {
			names = append(names, filepath.ToSlash(s.root.show(entry.Absolute)))
		}
	}
	if len(names) > 0 {
		repository.Notes = append(repository.Notes, fmt.Sprintf("files that are neither applied nor checked, since their extension is not in lower case: %d, such as %s", len(names), names[0]))
	}
}

// readLoose returns nil for a file that holds no Kubernetes object, or only one that is incomplete by design, as a patch is.
func (s *search) readLoose(sc *scope, file *manifest.File) *Sync {
	isPart := known.IsKustomization(file.Name) || s.coverage.referenced[file.Absolute] || s.isUnusedPatch(file)
	if file.Data == nil || file.IsHidden() || isPart || s.scaffolds.holds(file.Absolute) {
		return nil
	}
	pkg := &source.Package{}
	for _, document := range file.Documents() {
		if parsed := document.Parse(target.ApplierNamed(applier.Server).Parse); isManifest(parsed) {
			pkg.Documents = append(pkg.Documents, parsed)
		}
	}
	if len(pkg.Documents) == 0 {
		return nil
	}
	set := sc.settings
	set.Declare(applier.Server)
	set.Live = ""
	return &Sync{
		Choice: target.Choice{Applier: target.ApplierNamed(applier.Server)}, Settings: set, Package: pkg, Index: s.index,
		Declaration: &target.Declaration{Name: file.Path, Loose: true}, Cluster: &Cluster{Name: file.Path},
	}
}

// isUnusedPatch goes by the word in a path below some kustomization. Scaffolding leaves many such files, each a part of an object.
func (s *search) isUnusedPatch(file *manifest.File) bool {
	for dir := range workspace.Upward(filepath.Dir(file.Absolute)) {
		if s.index.Kustomization(dir) != nil {
			return patchName.MatchString(file.Absolute[len(dir):])
		}
	}
	return false
}

var (
	patchName    = regexp.MustCompile(`(?i)(^|[^a-z])patch(es)?[^a-z]`)
	objectHeader = regexp.MustCompile(`(?ms)^apiVersion:.*^kind:|^kind:.*^apiVersion:`)
	templateMark = regexp.MustCompile(`\{\{|\{%|<%|#@|\$\{`)
)

// isManifest reports whether a document is meant for a cluster as it stands.
func isManifest(d *manifest.Document) bool {
	if len(d.Objects) == 0 {
		return d.PastLimit() == nil && objectHeader.Match(d.Data) && !templateMark.Match(d.Data)
	}
	return slices.ContainsFunc(d.Objects, func(o *manifest.Object) bool {
		// The configs of other tools have apiVersion and kind too, but seldom metadata.
		_, builtin := release.Scope(o.GroupKind())
		isConfig := o.Is(known.Knvet) || o.Is(known.ClusterSnapshot) || o.GVK.Group == known.KustomizeGroup || target.IsMarkedLocal(o)
		isPatch := followerOf(o) != nil && !declaresSync(o)
		return (builtin || o.Metadata.IsSet()) && !isConfig && !isPatch && !slices.Contains(toolGroups, o.GVK.Group)
	})
}
