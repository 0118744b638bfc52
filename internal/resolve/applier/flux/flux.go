// Package flux follows Flux's Kustomizations and HelmReleases to the objects
// that they apply, as the controllers of Flux 2.10 make them.
package flux

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// followers has one for each of Flux's kinds that names a path.
var followers = []follow.Follower{
	{
		Kind: known.FluxKustomization, Applier: applier.Flux, Bootstraps: true, Sources: kustomizationSources, Follow: followKustomization,
		IsPatch:  func(o *manifest.Object) bool { return !specOf[kustomizationSpec](o).SourceRef.Self.IsSet() },
		Defaults: kindsPatched, PathPattern: pathPattern, Dependencies: dependencyIDs,
	},
	{
		Kind: known.HelmRelease, Applier: applier.Flux, Bootstraps: true, Sources: releaseSources, Follow: followRelease,
		IsPatch: func(o *manifest.Object) bool {
			spec := specOf[releaseSpec](o)
			return !spec.Chart.Spec.SourceRef.Self.IsSet() && !spec.ChartRef.Self.IsSet() && spec.Chart.Kind != ociRepository
		},
	},
	{
		Kind: fluxInstance, Applier: applier.Flux, Bootstraps: true, Sources: instanceSources, Follow: followInstance,
		IsPatch: func(o *manifest.Object) bool { return !instanceSpecOf(o).hasSync() },
	},
	{
		Kind: resourceSetKind, Applier: applier.Flux, Bootstraps: true, Follow: followResourceSet, IsPatch: lacksTemplates,
		// Its paths show only once it is expanded.
		Sources: func(*manifest.Object) []follow.Source { return nil },
	},
	// It declares no sync, but says what those beside it are made from.
	{Kind: artifactGenerator, Applier: applier.Flux, Bootstraps: true, Sources: generatorSources,
		Follow: func(follow.Context, *manifest.Object) []follow.Sync { return nil }},
}

// The rules that report what shows as a sync is rendered.
const (
	UnsetVariable        diag.RuleID = "unset-variable"
	FailedSubstitution   diag.RuleID = "failed-substitution"
	CrossNamespaceSource diag.RuleID = "cross-namespace-source"
	NoObjects            diag.RuleID = "no-objects"
	MisreadField         diag.RuleID = "misread-kustomization"
)

// DeclaresSync reports whether an object, which may be nil, is a Kustomization or a HelmRelease.
func DeclaresSync(o *manifest.Object) bool {
	return o != nil && (o.Is(known.FluxKustomization) || o.Is(known.HelmRelease))
}

var atSpec = diag.At("spec")

// declaring is an object that declares a sync or a source.
type declaring struct {
	*manifest.Object
	unknown manifest.Unknown
}

func declaringOf(o *manifest.Object) declaring {
	return declaring{Object: o, unknown: o.Doc.Unknown}
}

// declaringIn also takes each variable for unknown if no sync in sight applies the object.
func declaringIn(ctx follow.Context, o *manifest.Object) declaring {
	d := declaringOf(o)
	if parent := ctx.Parent(); parent.Object == nil {
		d.unknown = slices.Concat(d.unknown, manifest.PathsWhere(o.Tree(), manifest.HasVariable))
	}
	return d
}

// knows reports whether the repository tells all that is in these fields of the spec.
func (d declaring) knows(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return d.unknown.Touches(atSpec.Key(key)) })
}

// placeholders returns what stands for the object's unknown values. They stay unknown in all that it leads to.
func (d declaring) placeholders() (found []string) {
	for _, path := range d.unknown {
		if node := d.At(path); node != nil {
			found = slices.Concat(found, manifest.Placeholder.FindAllString(node.Key, -1), manifest.Placeholder.FindAllString(node.Text, -1))
		}
	}
	return found
}

// reference identifies the object of a kind that a field with a name, and perhaps a namespace, refers to.
func reference(from *manifest.Object, kind schema.GroupKind, ref objectRef) known.ID {
	return known.ID{GroupKind: kind, Namespace: cmp.Or(ref.Namespace, from.Namespace), Name: ref.Name}
}

// destination names the other cluster that a kubeConfig leads to, or gives "".
func (d declaring) destination(config kubeConfig) string {
	if name := cmp.Or(config.SecretRef.Name, config.ConfigMapRef.Name); name != "" {
		return d.Namespace + "/" + name
	}
	return ""
}

func restsOnUnknown(what string) *diag.Unchecked {
	return &diag.Unchecked{
		Why:  "its " + what + " has a variable whose value is not in the repository",
		Help: "give the variable in postBuild.substitute, or in a ConfigMap that the repository holds",
	}
}
