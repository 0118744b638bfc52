package discover

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/resourcelist"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Input is where one package comes from. Its own config is read first, since
// the settings decide what else is.
type Input struct {
	dir string
	// files are those named or piped or, for a directory, those at its top.
	files []*manifest.File
	list  *resourcelist.List
	// renderer, if set, makes the documents in place of the directory's own files.
	renderer render.Renderer
	// index and applierIsSet are for the applier to choose a renderer by; see follow.Directory.
	index        *scan.Index
	applierIsSet bool
	// mayLackValues is set for a chart whose values files may not be all that it is installed with.
	mayLackValues bool
	// reason says why the applier is inferred, if the kind of input tells that.
	reason string
	// node is set for a declared sync, whose charts also see the CRDs that its cluster's other syncs apply.
	node *node
	// omits, if set, tells by their real paths the files of the directory that belong to other syncs.
	omits func(path string) bool
}

// home returns the directory that holds the input, or "" for a stream.
func (in *Input) home() string {
	if in.dir == "" && in.list == nil && in.files[0].Absolute != "" {
		return filepath.Dir(in.files[0].Path)
	}
	return in.dir
}

// FromStream returns the package that a stream holds: YAML, JSON, a List or a ResourceList.
func FromStream(read func() ([]byte, error)) (*Input, error) {
	file := &manifest.File{Path: "<stdin>", Explicit: true}
	data, err := read()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	file.SetData(data)
	if bytes.Contains(file.Data, []byte(resourcelist.Kind)) {
		// Anything else that has the word is read as manifests, and checked as such.
		if list, err := resourcelist.Parse(file.Data); err == nil {
			return &Input{list: list}, nil
		}
	}
	return &Input{files: []*manifest.File{file}}, nil
}

// sync reads the package, and parses it as its applier does.
func (in *Input) sync(ctx context.Context, env render.Env, clusters *capabilities, s settings.Settings) (*Sync, error) {
	var asked atomic.Bool
	described := s
	env.Timeout, env.Cluster = s.BuildTimeout, func() render.Cluster {
		asked.Store(true)
		cluster := clusters.describe(ctx, described)
		if written := cluster.CustomKinds; in.node != nil {
			cluster.CustomKinds = func(group string) []schema.GroupVersionKind {
				return in.node.answerChart(group, written(group))
			}
		}
		return cluster
	}
	env.Excluded = func(f *manifest.File) bool { return source.MatchAny(s.Exclude, f.Name, f.Absolute) }
	env.Charts = func(chart render.Chart) render.Renderer { return helm.ForKustomization(env.Files, chart) }
	pkg, err := in.Open(ctx, env, s)
	if err != nil {
		return nil, err
	}
	sync, err := newSync(ctx, pkg, s)
	if err == nil {
		err = sync.applySetters(ctx, env)
	}
	if err != nil {
		return nil, err
	}
	// A chart may give each version other objects.
	for i := 0; asked.Load() && i < len(s.OtherVersions); i++ {
		described.KubernetesVersion = &s.OtherVersions[i]
		other, err := in.Open(ctx, env, s)
		if err == nil {
			other, err = other.Parse(ctx, sync.Applier.Parse)
		}
		if err != nil {
			return nil, err
		}
		sync.OtherPackages = append(sync.OtherPackages, other)
	}
	in.giveReason(sync)
	if in.dir == "" && len(in.files) > 0 {
		sync.Declaration.Name, sync.Cluster.Name = in.files[0].Path, in.files[0].Path
	}
	if sync.Declaration.Unchecked = pkg.Unchecked; pkg.Inputs == nil && in.list == nil {
		sync.Package.Inputs = filesRead(env.Files, sync)
	}
	return sync, nil
}

func (in *Input) giveReason(sync *Sync) {
	if in.reason != "" {
		sync.Reason, sync.Inferred = in.reason, true
	}
}

// filesRead returns the real paths of the files that the applier takes from a package that is not rendered.
func filesRead(from workspace.FS, sync *Sync) (paths []string) {
	pkg := sync.Package
	layout, err := sync.Applier.Layout(pkg, sync.Settings)
	if err != nil {
		// Resolving the sync reports it.
		return nil
	}
	files := slices.Clone(pkg.Kustomizations)
	for _, document := range pkg.Documents {
		files = append(files, document.File)
	}
	dir := workspace.RealPath(from, pkg.Dir)
	for _, file := range slices.Compact(files) {
		isRead := (file.IsKptfile() || sync.Applier.Reads(file)) && layout.Reads(file)
		switch {
		case file.Absolute == "" || !isRead:
		case pkg.Dir == "":
			paths = append(paths, workspace.RealPath(from, file.Absolute))
		default:
			paths = append(paths, filepath.Join(dir, file.Name))
		}
	}
	return paths
}
