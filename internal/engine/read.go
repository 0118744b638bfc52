package engine

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// resolve parses the package and resolves it. The applier is known only once
// everything is read, so it starts from a guess, and reads again the few
// documents that another applier would take differently.
func resolve(pkg *source.Package, s settings.Settings, shared *references, early *earlyVerdicts) (*target.Target, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	library, err := shared.library(s.CRDs)
	if err != nil {
		return nil, err
	}
	live, err := shared.snapshot(s.Live)
	if err != nil {
		return nil, err
	}
	choice, set := target.SetApplier(s)
	if !set {
		choice.Applier = guessApplier(pkg)
	}
	guess := conditions{target.ChooseVersion(s, live).Minor, target.IsServerSide(s, choice.Applier)}
	visit := func(object *manifest.Object, root *tree.Node) {
		if catalog.Defines(object) {
			object.Keep(root)
		}
		early.judge(object, root, guess)
	}
	if err := pkg.Parse(source.HabitsOf(choice.Applier), visit); err != nil {
		return nil, err
	}
	if !set {
		choice = target.InferApplier(pkg.Documents)
		habits := source.HabitsOf(choice.Applier)
		disputed := slices.DeleteFunc(slices.Clone(pkg.Documents), func(d *manifest.Document) bool { return !d.Disputed(habits) })
		if err := source.ParseAll(disputed, habits, visit); err != nil {
			return nil, err
		}
	}
	return target.Resolve(target.Input{Package: pkg, Settings: s, Choice: choice, Library: library, Live: live})
}

// guessApplier goes by the text alone. A wrong guess costs only time.
func guessApplier(pkg *source.Package) settings.Applier {
	if slices.ContainsFunc(pkg.Documents, func(d *manifest.Document) bool {
		return bytes.Contains(d.Data[:min(len(d.Data), 2048)], []byte("kpt.dev/v1"))
	}) {
		return settings.Kpt
	}
	return settings.ConfigSync
}

// references loads the files that settings name, once for all the packages of a run.
type references struct{ libraries, snapshots sync.Map }

func (r *references) library(paths []string) (*catalog.Library, error) {
	return once(&r.libraries, strings.Join(paths, "\x00"), func() (*catalog.Library, error) { return catalog.LoadLibrary(paths) })
}

func (r *references) snapshot(path string) (*snapshot.Snapshot, error) {
	if path == "" {
		return nil, nil
	}
	return once(&r.snapshots, path, func() (*snapshot.Snapshot, error) {
		documents, err := source.ReadReference(path, (*manifest.Object).Keep)
		if err != nil {
			return nil, fmt.Errorf("live: %w", err)
		}
		objects := manifest.Objects(documents)
		if len(objects) == 0 && !slices.ContainsFunc(documents, func(d *manifest.Document) bool { return d.IsList }) {
			return nil, fmt.Errorf("live: %s holds no Kubernetes object; the command that wrote it may have failed", path)
		}
		return snapshot.New(objects)
	})
}

func once[T any](cache *sync.Map, key string, load func() (T, error)) (T, error) {
	loader, _ := cache.LoadOrStore(key, sync.OnceValues(load))
	return loader.(func() (T, error))()
}
