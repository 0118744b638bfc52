package flux

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/kustomizer"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// The Flux Operator makes a source and a Kustomization of a FluxInstance's sync. knvet
// makes the same two, and the Kustomization is then followed as any other.

// instanceSpec is the spec of a FluxInstance, or the values that its chart has under instance.
type instanceSpec struct {
	Sync struct {
		Self                                       manifest.Field
		Name, Kind, Ref, Interval, PullSecret, Dir manifest.Field
		URL                                        manifest.Field `key:"url"`
	}
	Kustomize struct{ Patches []patch }
}

// instance is the root of a cluster.
type instance struct {
	declaring
	spec instanceSpec
	// namespace is where the operator runs. site returns the line of a field of the spec.
	namespace string
	site      func(manifest.Field) manifest.Site
}

func bindInstance(spec manifest.Field) instanceSpec {
	bound := manifest.Bind[instanceSpec](spec)
	bound.Sync.Dir = spec.Child("sync", "path")
	return bound
}

func (s instanceSpec) hasSync() bool { return s.Sync.URL.Value() != "" && s.Sync.Dir.Value() != "" }

func (s instanceSpec) sourceID(namespace string) known.ID {
	kind := cmp.Or(s.Sync.Kind.Value(), gitRepository)
	id := known.ID{Namespace: namespace, Name: cmp.Or(s.Sync.Name.Value(), namespace)}
	id.Group, id.Kind = known.FluxSourceGroup, kind
	return id
}

// sources returns the directory that the sync names, unless that is unknown.
func (s instanceSpec) sources(namespace string) []follow.Source {
	id, url := s.sourceID(namespace), s.Sync.URL.Value()
	if !s.hasSync() || id.Kind != gitRepository && id.Kind != ociRepository || manifest.HasVariable(s.Sync.Dir.Node) {
		return nil
	}
	named := sourceAt(id, s.Sync.Dir.Value(), s.Sync.Dir.Path)
	if !strings.Contains(url, "${") {
		named.URL = url
	}
	return []follow.Source{named}
}

func instanceSpecOf(o *manifest.Object) instanceSpec { return bindInstance(o.Root().Child("spec")) }

func instanceSources(o *manifest.Object) []follow.Source {
	return instanceSpecOf(o).sources(cmp.Or(o.Namespace, known.FluxNamespace))
}

func followInstance(ctx follow.Context, o *manifest.Object) []follow.Sync {
	if isFollowedFromValues(ctx) {
		return nil
	}
	i := &instance{declaring: declaringIn(ctx, o), spec: instanceSpecOf(o), namespace: o.Namespace}
	i.site = func(field manifest.Field) manifest.Site { return o.Site(field.Path) }
	return i.follow(ctx, i.spec.Sync.Dir.Path)
}

// follow returns no sync for an instance that only installs Flux. field is where the declaring object gives the path.
func (i *instance) follow(ctx follow.Context, field diag.Path) []follow.Sync {
	if !i.spec.hasSync() {
		return nil
	}
	i.namespace = cmp.Or(i.namespace, known.FluxNamespace)
	sync := follow.Sync{Applier: applier.Flux, Renderer: i}
	// The operator takes no other name.
	sync.Name = known.ID{GroupKind: fluxInstance, Namespace: i.namespace, Name: "flux"}.String()
	sync.Field = field
	for _, named := range i.spec.sources(i.namespace) {
		var located follow.Sync
		// The path is often meant for another branch, or replaced where the instance is installed.
		if ctx.Locate(named, &located); len(located.Faults) > 0 {
			sync.Unchecked = &diag.Unchecked{Why: located.Faults[0].Message, Help: located.Faults[0].Help}
		}
	}
	return []follow.Sync{sync}
}

// Render implements render.Renderer.
func (i *instance) Render(ctx context.Context, env render.Env) (*render.Output, error) {
	output := &render.Output{Documents: []*manifest.Document{i.source(), i.kustomization()}}
	if patches := i.patchesOfSync(); len(patches) > 0 {
		k := &kustomizer.Kustomization{}
		k.SetBy(nil, i.Object, atSpec)
		addPatchesAndImages(k, patches, nil)
		// No such directory exists, so the build reads nothing but its input.
		dir := filepath.Join(cmp.Or(env.Root, "."), "@instance")
		built, err := kustomizer.Renderer{Dir: dir, Top: k, Input: output.Documents}.Render(ctx, env)
		if err != nil {
			return nil, err
		}
		// Its warnings are dropped: a patch that matches neither object may be for one of the controllers.
		output.Documents, output.Failure = built.Documents, built.Failure
	}
	e := &edits{Placeholders: i.placeholders()}
	return output, e.applyTo(ctx, output.Documents)
}

func (i *instance) patchesOfSync() []patch {
	kinds := []string{i.spec.sourceID(i.namespace).Kind, known.FluxKustomization.Kind}
	return slices.DeleteFunc(slices.Clone(i.spec.Kustomize.Patches), func(p patch) bool {
		return !slices.ContainsFunc(kinds, func(kind string) bool {
			return strings.Contains(p.Target.Kind, kind) || p.Target.Kind == "" && strings.Contains(p.Patch, "kind: "+kind)
		})
	})
}

func (i *instance) source() *manifest.Document {
	sync, id := i.spec.Sync, i.spec.sourceID(i.namespace)
	spec := map[string]any{"interval": cmp.Or(sync.Interval.Value(), "1m")}
	switch id.Kind {
	case gitRepository:
		spec["url"], spec["ref"] = sync.URL.Value(), map[string]any{"name": sync.Ref.Value()}
	case ociRepository:
		spec["url"], spec["ref"] = sync.URL.Value(), map[string]any{"tag": sync.Ref.Value()}
	default:
		spec["endpoint"], spec["bucketName"] = sync.URL.Value(), sync.Ref.Value()
	}
	return i.document(id, spec, map[string]manifest.Field{"url": sync.URL, "ref": sync.Ref, "interval": sync.Interval})
}

func (i *instance) kustomization() *manifest.Document {
	source := i.spec.sourceID(i.namespace)
	id := source
	id.GroupKind = known.FluxKustomization
	return i.document(id, map[string]any{
		"interval": "10m0s", "path": i.spec.Sync.Dir.Value(), "prune": true,
		"sourceRef": map[string]any{"kind": source.Kind, "name": source.Name},
	}, map[string]manifest.Field{"path": i.spec.Sync.Dir})
}

// document returns an object of the sync. from has the fields of the instance that give those of its spec.
func (i *instance) document(id known.ID, spec map[string]any, from map[string]manifest.Field) *manifest.Document {
	content := map[string]any{
		"apiVersion": id.Group + "/v1", "kind": id.Kind, "spec": spec,
		"metadata": map[string]any{"name": id.Name, "namespace": id.Namespace},
	}
	return manifest.DeriveDocument(i.Doc.File, content, func(path diag.Path) manifest.Site {
		for key, field := range from {
			if path.HasPrefix(atSpec.Key(key)) {
				return i.site(field)
			}
		}
		return i.site(i.spec.Sync.Self)
	})
}
