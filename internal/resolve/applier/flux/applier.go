package flux

import (
	"path"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

func init() { target.Register(profile, behavior{target.Basic{Effects: effects}}) }

// profile is that of kustomize-controller. The syncs of HelmReleases have Helm's.
var profile = applier.Profile{
	Name: applier.Flux, Title: "Flux",

	ReadsFile: func(file *manifest.File) bool {
		return slices.Contains([]string{".yaml", ".yml"}, path.Ext(file.Name))
	},
	Parse:              manifest.ParseOptions{Dialect: tree.YAML12},
	LocalConfig:        applier.LocalConfigParsed,
	Skips:              isSkipped,
	RefusesRepeatedKey: true,
	DropsNullIn:        applier.LabelsAndAnnotations,

	DropsStrayNamespace: true, AllowsOtherNamespaces: true, NeedsNamespace: true,
	Duplicates: applier.DuplicatesRefused,

	ServerSide: true, AlwaysServerSide: true,
	Order:         order,
	FieldManagers: []string{"kustomize-controller"},

	Orphans: "deletionPolicy: Orphan",
	Keep:    applier.Annotation{Key: known.FluxKustomizeGroup + "/prune", Value: "disabled"},
}

var effects = applier.Effects{
	applier.Invalid:     {Blocks: diag.BlocksSync, Text: "Flux's build would fail, and it would apply nothing"},
	applier.Refused:     {Blocks: diag.BlocksSync, Text: "Flux's dry run would fail, and with it the whole sync"},
	applier.MissingName: {Blocks: diag.BlocksNothing},
	applier.NonStringLabel: {
		Blocks: diag.BlocksNothing, Text: "Flux would drop all the object's labels in silence and go on",
	},
}

type behavior struct{ target.Basic }

func (behavior) Followers() []follow.Follower { return followers }

// Renderer generates a kustomization for a directory that has none, with those below it as bases.
func (b behavior) Renderer(dir follow.Directory) render.Renderer {
	if dir.HasKustomization() || dir.Shared {
		return b.Basic.Renderer(dir)
	}
	return Directory(dir.Directory)
}

func (behavior) Layout(*source.Package, settings.Settings) (target.Layout, error) {
	return layout{}, nil
}

func (b behavior) Apply(t *target.Sync, o *target.Object) applier.Apply {
	apply := b.Basic.Apply(t, o)
	apply.DropsUnknownFields = isNormalized(o.Object)
	apply.CreateOnly = createOnly.On(o.Object)
	apply.Force = apply.Force || isMarked(o.Object, "force", "enabled")
	apply.Force = apply.Force || isOfResourceSet(t) && hasOperatorMark(o.Object, "force", "enabled")
	apply.FoldsStringData = true
	return apply
}

func (behavior) Prune(t *target.Sync, _ known.ID, live *manifest.Object) target.PruneAction {
	if isOfResourceSet(t) {
		return target.KeptIf(live != nil && t.Declaration.Keep.On(live))
	}
	return target.KeptIf(live != nil && (isMarked(live, "prune", "disabled") || isSkipped(live)))
}

type layout struct{ target.Flat }

// Select takes every variable for filled in, and every file for decrypted, if no sync is in sight.
// Under a declared sync, its renderer has told what is unknown.
func (l layout) Select(t *target.Sync) {
	l.Flat.Select(t)
	if t.Declaration.Object != nil {
		return
	}
	for _, o := range t.All {
		o.Encrypted = false
		o.AddUnknown(manifest.PathsWhere(o.Tree(), manifest.HasVariable))
	}
}

var createOnly = applier.Annotation{Key: known.FluxKustomizeGroup + "/ssa", Value: "IfNotPresent"}

// isMarked reports whether a label or an annotation of Flux has the value, in any case.
func isMarked(o *manifest.Object, name, value string) bool {
	label, _ := o.Label(known.FluxKustomizeGroup + "/" + name)
	annotation, _ := o.Annotation(known.FluxKustomizeGroup + "/" + name)
	return strings.EqualFold(label, value) || strings.EqualFold(annotation, value)
}

func isSkipped(o *manifest.Object) bool {
	return isMarked(o, "ssa", "Ignore") || isMarked(o, "reconcile", "disabled")
}

// isNormalized reports whether Flux passes the object through its Go type: one of client-go's, other than a role.
func isNormalized(o *manifest.Object) bool {
	isRole := o.GVK.Group == known.RBACGroup && strings.HasSuffix(o.Kind, "Role")
	return !isRole && scheme.Scheme.Recognizes(o.GVK)
}

const ownKustomization = "to a Kustomization of its own, and name that in this one's dependsOn"

var order = applier.Order{
	StepOf: stepOf, DryRunsSteps: true,
	EarlyStep: applier.Step{Phase: 2, Name: "the stage of --custom-apply-stage-kinds"},
	KindHelp:  "move the definition " + ownKustomization,
	Help:      "move what it needs " + ownKustomization,
}

func stepOf(o *manifest.Object) applier.Step {
	switch {
	case o.Is(known.CRD) || o.Is(known.Namespace) || o.Is(known.ClusterRole) || o.Kind == "CSIDriver":
		return applier.Step{Phase: 0, Name: "the stage of definitions"}
	case strings.HasSuffix(o.Kind, "Class"):
		return applier.Step{Phase: 1, Name: "the stage of classes"}
	default:
		return applier.Step{Phase: 3, Name: "the last stage"}
	}
}
