package change

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/revision"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

// selection finds the clusters that a change can affect. It goes by whole clusters,
// since each of a cluster's syncs sees the objects, policies and variables of the others.
type selection struct {
	*watch
	everything bool
	// affected holds clusters by name.
	affected map[string]bool
	// changedIn holds the changed paths and each directory above one, and configured the directories whose own config has changed.
	changedIn, configured map[string]bool
}

// side is the head or the base.
type side struct {
	paths      discover.Paths
	repository *discover.Repository
	err        error
}

func newSelection(paths discover.Paths, base *revision.Revision, everything bool) *selection {
	s := &selection{
		watch: &watch{base: base, wanted: map[string]bool{}}, everything: everything || paths.Config != "" && base.Differs(paths.Config),
		affected: map[string]bool{}, changedIn: map[string]bool{}, configured: map[string]bool{},
	}
	for _, path := range base.Changed() {
		for above := path; !s.changedIn[above]; above = filepath.Dir(above) {
			s.changedIn[above] = true
		}
		if name := filepath.Base(path); source.IsManifestName(name) || strings.HasPrefix(name, ".knvet") {
			s.noteContent(path, paths.Env.Files)
			s.noteContent(path, base)
		}
	}
	slices.Sort(s.groups)
	s.groups = slices.Compact(s.groups)
	return s
}

var definedGroup = regexp.MustCompile(`\bgroup["']?\s*:\s*["']?([a-z0-9-]+\.[a-z0-9.-]+)`)

// noteContent looks in a changed file for what bears on syncs that do not read it: settings and definitions.
func (s *selection) noteContent(path string, files workspace.FS) {
	// It is absent on one side, or its syncs will say that it cannot be read.
	var file manifest.File
	saved, _ := files.ReadFile(path)
	file.SetData(saved)
	has := func(text string) bool { return bytes.Contains(file.Data, []byte(text)) }
	if has(known.Knvet.Kind) {
		s.configured[filepath.Dir(path)] = true
	}
	s.everything = s.everything || filepath.Base(path) == discover.ConfigName
	if has(known.ConstraintTemplate.Group + "/") {
		s.groups = append(s.groups, "constraints.gatekeeper.sh")
	}
	if has(known.CRD.Kind) && has("plural") {
		for _, match := range definedGroup.FindAllSubmatch(file.Data, -1) {
			if group := string(match[1]); !release.IsBuiltinGroup(group) {
				s.groups = append(s.groups, group)
			}
		}
	}
}

func (s *selection) side(paths discover.Paths, buildAll bool) *side {
	if !s.everything {
		g := gate{s.watch, buildAll}
		paths.Env.Gate, paths.Watcher = g.render, g
	}
	return &side{paths: paths}
}

func (s *selection) affects(cluster string) bool { return s.everything || s.affected[cluster] }

func (s *selection) ofAffected(syncs []*discover.Sync) []*discover.Sync {
	return slices.DeleteFunc(syncs, func(sync *discover.Sync) bool { return !s.affects(sync.Cluster.Name) })
}

// settle reads both sides at once, and each again as long as it lacks a sync of a cluster that has turned out to be affected.
func (s *selection) settle(ctx context.Context, head, base *side) error {
	if !s.everything && len(s.changedIn) == 0 {
		base.repository = &discover.Repository{}
		head.read(ctx)
		return head.err
	}
	for head.err == nil && base.err == nil {
		unread := slices.DeleteFunc([]*side{head, base}, func(d *side) bool { return d.repository != nil && !s.lacksSyncs(d) })
		if len(unread) == 0 {
			return nil
		}
		parallel.Map(unread, func(d *side) (_ struct{}) {
			d.read(ctx)
			return
		})
		if head.err == nil && base.err == nil {
			s.update(head, base)
		}
	}
	return head.err
}

func (d *side) read(ctx context.Context) { d.repository, d.err = d.paths.Find(ctx) }

func (d *side) syncs() []*discover.Sync {
	return slices.Concat(d.repository.Syncs, d.repository.Loose)
}

func (s *selection) lacksSyncs(d *side) bool {
	return slices.ContainsFunc(d.syncs(), func(sync *discover.Sync) bool { return isLeftOut(sync) && s.affected[sync.Cluster.Name] })
}

// update adds the clusters that are affected, as far as the two sides show by now.
func (s *selection) update(head, base *side) {
	type key struct{ cluster, sync, dir, applier string }
	keyOf := func(sync *discover.Sync) key {
		return key{sync.Cluster.Name, sync.Declaration.Name, sync.Package.Dir, sync.Applier.Name}
	}
	balance, wasLoose, clusterOf := map[key]int{}, map[key]bool{}, map[*target.Declaration]string{}
	for d, sign := range map[*side]int{head: 1, base: -1} {
		for _, sync := range d.syncs() {
			// A loose file that is gone brings no finding.
			if k := keyOf(sync); sign > 0 || !sync.Declaration.Loose {
				balance[k] += sign
			} else {
				wasLoose[k] = true
			}
			clusterOf[sync.Declaration] = sync.Cluster.Name
			if name := sync.Cluster.Name; !s.affects(name) && s.touches(sync, d.paths.Env.Files) {
				s.affected[name] = true
			}
		}
	}
	for k, excess := range balance {
		if excess != 0 && !wasLoose[k] {
			s.affected[k.cluster] = true
		}
	}
	syncs := slices.Concat(head.syncs(), base.syncs())
	// A parent comes before its syncs, and gives them their options.
	for _, sync := range syncs {
		if parent := sync.Declaration.Parent; parent != nil && s.affected[clusterOf[parent]] {
			s.affected[sync.Cluster.Name] = true
		}
	}
	for _, sync := range syncs {
		if s.affected[sync.Cluster.Name] {
			s.wanted[sync.Package.Dir], s.wanted[sync.Declaration.Name] = true, true
		}
	}
}

// touches reports whether the change is in something that the sync is made of, or checked against.
func (s *selection) touches(sync *discover.Sync, files workspace.FS) bool {
	pkg, declaration := sync.Package, sync.Declaration
	if object := declaration.Object; object != nil {
		// A variable in its path may come from a sync that is not built yet.
		unsure := declaration.Unchecked != nil && !isLeftOut(sync) && object.Doc.Unknown.Touches(declaration.Field)
		if unsure || s.touchedByFollowing(object) || s.base.Differs(object.Doc.File.Absolute) {
			return true
		}
	}
	holdsChange := func(path string) bool { return s.changedIn[workspace.RealPath(files, path)] || s.base.Differs(path) }
	if s.touchedByRender(pkg.Dir) || slices.ContainsFunc(sync.Settings.References(), holdsChange) {
		return true
	}
	if pkg.Dir != "" && s.configured[workspace.RealPath(files, pkg.Dir)] {
		return true
	}
	isRendered := isLeftOut(sync) || pkg.Unbuilt || slices.ContainsFunc(pkg.Documents, func(d *manifest.Document) bool { return d.Rendered })
	if pkg.Dir != "" && (!isRendered && holdsChange(pkg.Dir) || s.base.Differs(filepath.Join(pkg.Dir, known.KptfileName))) {
		return true
	}
	var last *manifest.File
	return slices.ContainsFunc(pkg.Documents, func(d *manifest.Document) bool {
		isNext := d.File != last && d.File.Absolute != "" && !d.Rendered
		last = d.File
		return isNext && s.base.Differs(d.File.Absolute) || s.usesChangedGroup(d.Data)
	})
}
