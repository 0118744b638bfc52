package discover

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// collectLoose accounts for each file below a DIR that no sync reads.
func (s *search) collectLoose(ctx context.Context, repository *Repository) error {
	seen := workspace.Scope{}
	for _, sc := range s.scopes {
		if sc.filtered {
			continue
		}
		files := s.unreadFiles(sc, seen)
		loose, err := s.readAllLoose(ctx, sc, files)
		if err != nil {
			return err
		}
		for i, sync := range loose {
			switch {
			case sync != nil && sc.isTestData(files[i].Absolute):
				sc.testData = append(sc.testData, files[i].Absolute)
			case sync != nil:
				repository.Loose = append(repository.Loose, sync)
			case !files[i].IsJSON():
				repository.OtherFiles++
			}
		}
		repository.Notes = append(repository.Notes, s.testDataNotes(sc)...)
	}
	s.notePassedOver(repository)
	return nil
}

// unreadFiles returns those below a DIR that nothing has accounted for, and adds all its files to seen.
func (s *search) unreadFiles(sc *scope, seen workspace.Scope) (files []*manifest.File) {
	for _, file := range s.index.Below(sc.named) {
		path := file.Absolute
		isRead := seen[path] || s.coverage.read[path] || s.namedAlone.Has(path) || s.coverage.templates.Has(path)
		isConfig := file.IsKptfile() || slices.Contains(sc.layers.files, path)
		if !isRead && !isConfig && !sc.excludes(path) {
			files = append(files, file)
		}
		seen[path] = true
	}
	return files
}

// readAllLoose returns a sync for each file, or nil for one that is no manifest or that the settings refer to.
func (s *search) readAllLoose(ctx context.Context, sc *scope, files []*manifest.File) ([]*Sync, error) {
	references := workspace.Scope{}
	for _, path := range sc.settings.References() {
		references[workspace.RealPath(s.env.Files, path)] = true
	}
	loose := make([]*Sync, len(files))
	return loose, parallel.Each(ctx, len(files), func(i int) error {
		if !references.Has(files[i].Absolute) {
			loose[i] = s.readLoose(sc, files[i])
		}
		return nil
	})
}

// notePassedOver names what looks like manifests and is read by nothing, unless a package has a finding for it.
func (s *search) notePassedOver(repository *Repository) {
	reported := workspace.Scope{}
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
		const format = "files that are neither applied nor checked, since their extension is not in lower case: " +
			"%d, such as %s"
		repository.Notes = append(repository.Notes, fmt.Sprintf(format, len(names), names[0]))
	}
}

// readLoose returns nil for a file that holds no Kubernetes object, or only a part of one, as a patch does.
func (s *search) readLoose(sc *scope, file *manifest.File) *Sync {
	if file.Data == nil || s.index.IsHidden(file) || s.scaffolds.Has(file.Absolute) {
		return nil
	}
	if known.IsKustomization(file.Name) || s.coverage.referenced[file.Absolute] || s.isUnusedPatch(file) {
		return nil
	}
	server := target.ApplierNamed(applier.Server)
	pkg := &source.Package{}
	for _, document := range file.Documents() {
		parsed := document.Parse(server.Parse)
		if !isBrokenManifest(parsed) && !slices.ContainsFunc(parsed.Objects, isForCluster) {
			continue
		}
		if slices.ContainsFunc(parsed.Objects, s.mayBePatch) {
			parsed.Doubts = parsed.Doubts.With(diag.MayBePatch, "")
		}
		pkg.Documents = append(pkg.Documents, parsed)
	}
	if len(pkg.Documents) == 0 {
		return nil
	}
	set := sc.settings
	set.Declare(applier.Server)
	set.Live = ""
	return &Sync{
		Choice: target.Choice{Applier: server}, Settings: set, Package: pkg, Index: s.index,
		Declaration: &follow.Declaration{Name: file.Path, Loose: true}, Cluster: &Cluster{Name: file.Path},
	}
}

// isForCluster reports whether an object is meant for a cluster as it stands.
func isForCluster(o *manifest.Object) bool {
	// The configs of other tools have apiVersion and kind too, but seldom metadata.
	if _, builtin := release.Scope(o.GroupKind()); !builtin && !o.Metadata.IsSet() {
		return false
	}
	isKnvets := o.Is(known.Knvet) || o.Is(known.ClusterSnapshot)
	isTools := o.GVK.Group == known.KustomizeGroup || o.Is(known.Kptfile) || slices.Contains(toolGroups, o.GVK.Group)
	isPatch := followerOf(o) != nil && !declaresSync(o)
	return !isKnvets && !isTools && !isPatch && !target.IsMarkedLocal(o)
}
