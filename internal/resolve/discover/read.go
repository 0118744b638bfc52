package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/remote"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// readEntry reads a package or a loose file that no sync is known to apply.
func (s *search) readEntry(ctx context.Context, n *node) error {
	e := n.entry
	if object := s.derived[e.path]; object != nil {
		return s.readDerived(n, object)
	}
	in := &Input{dir: e.scope.show(e.path)}
	if n.dir = e.path; e.form == looseFile {
		n.dir, in = "", &Input{files: []*manifest.File{e.marker}}
	} else if e.form == plainDirectory {
		in.omits = func(file string) bool { return e.nested.Has(file) || s.coverage.read[file] }
	}
	if listed := e.layers.entry; listed != nil && e.form != looseFile && !workspace.IsDir(s.env.Files, in.dir) {
		return s.readMissing(n, listed)
	}
	own, err := n.layers.ownConfig(ctx, s.env.Files, in)
	if err != nil {
		return err
	}
	set, err := n.layers.settings(own)
	if err != nil {
		return err
	}
	n.layers.entryConfig = own
	if e.environment != nil {
		n.Sync, err = s.openEnvironment(ctx, e, *in, set)
	} else {
		n.Sync, err = s.open(ctx, e, in, set)
	}
	if err != nil {
		return err
	}
	n.Declaration.Listed, n.Declaration.File = e.layers.entry != nil, e.marker
	if !n.Declaration.Listed {
		s.allowForDefaults(n.Package.Documents)
	}
	// Its Kptfile or config may be all that is left beside the packages in it.
	if e.form == plainDirectory && !holdsManifests(n.Sync) && (len(e.nested) > 0 || !e.marker.IsKptfile()) {
		n.Sync = nil
	}
	return nil
}

// readDerived stands for a file that a tool makes a declaration of. Only the syncs below it are checked.
func (s *search) readDerived(n *node, object *manifest.Object) error {
	set, err := n.layers.settings(nil)
	set.Declare(applier.Kubectl)
	n.Sync, n.state = unbuilt("", set, nil), superseded
	n.Package = &source.Package{Documents: []*manifest.Document{object.Doc.Parse(n.Applier.Parse)}}
	n.Declaration.File = n.entry.marker
	return err
}

func holdsManifests(sync *Sync) bool {
	return slices.ContainsFunc(sync.Package.Documents, func(d *manifest.Document) bool {
		return len(d.Defects) > 0 || slices.ContainsFunc(d.Objects, func(o *manifest.Object) bool {
			return !o.Is(known.Kptfile) && !o.Is(known.Knvet) && !o.Is(known.ClusterSnapshot) && !target.IsMarkedLocal(o)
		})
	})
}

// open reads an entry point. One that shows no applier of its own takes that of the repository's syncs.
func (s *search) open(ctx context.Context, e *entry, in *Input, set settings.Settings) (*Sync, error) {
	in.chooseRenderer(s.env, &set, s.index, e.layers.entry != nil)
	assumed, reason := s.applierNear(e.path)
	if e.isRootSource {
		assumed, reason = applier.ConfigSync, "the directory holds what only a root source does"
	}
	if e.form == looseFile {
		assumed, reason = cmp.Or(s.bootstrapper(e), applier.Kubectl), "the file declares a sync"
		if e.layers.entry == nil {
			// What the settings say of packages is meant for those that the file leads to.
			set.Declare("")
		}
	}
	if _, isSet := target.SetApplier(set); !isSet && assumed != "" && (e.form == looseFile || !s.showsApplier(e)) {
		set.Applier = assumed
	} else {
		assumed = ""
	}
	sync, err := in.sync(ctx, s.envFor(e.path, set, s.root.inGit), &s.capabilities, set)
	if refused, isRefused := errors.AsType[*render.PermissionError](err); isRefused {
		sync, err = unbuilt(in.dir, set, refused.Unchecked()), nil
		in.giveReason(sync)
	}
	if err != nil {
		return nil, err
	}
	// A plugin or an option of that sync may supply what the directory lacks.
	if sync.Package.RenderFailure != nil && s.mayBeDeclaredByChart(e.path) {
		sync = unbuilt(in.dir, set, &diag.Unchecked{
			Why:  "it does not build by itself, and a chart may declare a sync of it",
			Help: "have that chart rendered with its real values",
		})
	}
	if sync.Assumed = sync.ByDefault; assumed != "" {
		sync.followsNeighbours = e.form != looseFile && !e.isRootSource
		sync.Settings.Applier = ""
		sync.Choice = target.Choice{Applier: target.ApplierNamed(assumed), Reason: reason, Inferred: true}
	}
	// No file was left out, as it is when the user names some.
	sync.Package.Partial = false
	return sync, nil
}

// showsApplier reports whether the files of an entry point give a sign of their applier.
func (s *search) showsApplier(e *entry) bool {
	if s.index.File(filepath.Join(e.path, known.KptfileName)) != nil {
		return true
	}
	var documents []*manifest.Document
	for _, file := range s.filesOf(e) {
		if target.MayShowApplier(file.Data) {
			for _, document := range file.Documents() {
				documents = append(documents, document.Parse(manifest.ParseOptions{}))
			}
		}
	}
	return !target.InferApplier(documents).ByDefault
}

// readMissing stands for an entry of the fleet whose path is not there.
func (s *search) readMissing(n *node, listed *settings.EntryPoint) error {
	set, err := n.layers.settings(nil)
	n.Sync, n.dir = unbuilt("", set, nil), ""
	fault := s.sources.missingPath("", listed.Path)
	fault.Path = listed.Field.Key("path")
	n.Declaration = &follow.Declaration{
		Name: filepath.ToSlash(listed.Path), Object: listed.Object, Faults: []diag.Finding{*fault},
	}
	return err
}

// readDeclared reads a sync as its declaration says.
func (s *search) readDeclared(ctx context.Context, n *node, declared follow.Sync) (err error) {
	in, own := &Input{dir: declared.Dir, node: n}, (*settings.Config)(nil)
	if in.dir != "" {
		if own, err = n.layers.ownConfig(ctx, s.env.Files, in); err != nil {
			return err
		}
	}
	set, err := n.layers.settings(own)
	if err != nil {
		return err
	}
	set.Declare(declared.Applier)
	if clusters := n.key.clusterNames(); clusters != nil {
		set.Clusters = clusters
	}
	if declared.Configure != nil {
		declared.Configure(&set)
	}
	if in.renderer = declared.Renderer; declared.Unchecked == nil && !declared.Unbuilt && (in.dir != "" || in.renderer != nil) {
		n.Sync, err = in.sync(ctx, s.envFor(n.dir, set, true), &s.capabilities, set)
	} else {
		n.Sync = unbuilt(in.dir, set, declared.Unchecked)
	}
	if refused, isRefused := errors.AsType[*render.PermissionError](err); isRefused {
		n.Sync, err = unbuilt(in.dir, set, refused.Unchecked()), nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", declared.Name, err)
	}
	declared.Unchecked = n.Declaration.Unchecked
	n.Declaration, n.Reason = &declared.Declaration, "a sync declares it"
	return nil
}

// envFor keeps a build inside the source that holds its directory. Outside
// Git, a package that no sync declares may have its bases above the root.
func (s *search) envFor(dir string, set settings.Settings, confined bool) render.Env {
	env := s.env
	env.Root = s.root.dir
	if !confined {
		env = env.WithFiles(s.paths.boundary.Loose())
		env.Root = ""
	}
	if top, isPulled := remote.Top(dir); isPulled {
		env.Root = top
		return env
	}
	if dir == "" || workspace.Within(dir, s.root.dir) {
		return env
	}
	env.Root = ""
	for _, mapped := range set.Sources {
		if top := workspace.RealPath(s.env.Files, mapped.Path); workspace.Within(dir, top) {
			env.Root = top
		}
	}
	return env
}

// unbuilt returns a sync whose objects are unknown.
func unbuilt(dir string, s settings.Settings, why *diag.Unchecked) *Sync {
	s.SourceFormat = ""
	pkg := &source.Package{Dir: dir, Unbuilt: true}
	choice, isSet := target.SetApplier(s)
	if !isSet {
		choice = target.InferApplier(nil)
	}
	return &Sync{
		Choice:      choice,
		Settings:    s,
		Package:     pkg,
		Declaration: &follow.Declaration{Name: pkg.Path(), Unchecked: why},
	}
}
