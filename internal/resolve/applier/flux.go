package applier

import (
	"path"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Flux is Flux's kustomize-controller.
var Flux = register(Profile{
	Name: "flux", Title: "Flux",

	ReadsFile: func(file *manifest.File) bool {
		return slices.Contains([]string{".yaml", ".yml"}, path.Ext(file.Name))
	},
	Parse:                  manifest.ParseOptions{Dialect: tree.YAML12},
	GeneratesKustomization: true,
	LocalConfig:            LocalConfigParsed,
	Skips:                  fluxSkips,
	RefusesRepeatedKey:     true,
	DropsNullMetadata:      true,
	DropsFaultyLabels:      true,
	FillsInValues:          true,

	DropsStrayNamespace: true, AllowsOtherNamespaces: true, NeedsNamespace: true, SkipsNameless: true,
	Duplicates: DuplicatesRefused,
	StopsAll:   "Flux's build would fail, and it would apply nothing",

	ServerSide: true, AlwaysServerSide: true,
	OnRefusal:         Effect{diag.BlocksSync, "Flux's dry run would fail, and with it the whole sync"},
	DropsUnknownField: fluxNormalizes,
	FoldsStringData:   true,
	Order:             fluxOrder,
	FieldManagers:     []string{"kustomize-controller"},
	CreateOnly:        Annotation{known.FluxKustomizeGroup + "/ssa", "IfNotPresent"},
	Forces:            fluxMark("force", "enabled"),

	Orphans:     "deletionPolicy: Orphan",
	Keep:        Annotation{known.FluxKustomizeGroup + "/prune", "disabled"},
	NeverPrunes: func(o *manifest.Object) bool { return fluxMark("prune", "disabled")(o) || fluxSkips(o) },
})

// fluxMark is a label or an annotation, with its value in any case.
func fluxMark(name, value string) Mark {
	return func(o *manifest.Object) bool {
		label, _ := o.Label(known.FluxKustomizeGroup + "/" + name)
		annotation, _ := o.Annotation(known.FluxKustomizeGroup + "/" + name)
		return strings.EqualFold(label, value) || strings.EqualFold(annotation, value)
	}
}

func fluxSkips(o *manifest.Object) bool {
	return fluxMark("ssa", "Ignore")(o) || fluxMark("reconcile", "disabled")(o)
}

// fluxNormalizes tells the objects that Flux passes through their Go types: those of client-go, less the roles.
func fluxNormalizes(o *manifest.Object, _ Method) bool {
	isRole := o.GVK.Group == known.RBACGroup && strings.HasSuffix(o.Kind, "Role")
	return !isRole && scheme.Scheme.Recognizes(o.GVK)
}

const ownKustomization = "to a Kustomization of its own, and name that in this one's dependsOn"

var fluxOrder = Order{StepOf: fluxStep, DryRunsSteps: true, KindHelp: "move the definition " + ownKustomization, Help: "move what it needs " + ownKustomization}

func fluxStep(o *manifest.Object) Step {
	switch {
	case o.Is(known.CRD) || o.Is(known.Namespace) || o.Is(known.ClusterRole):
		return Step{Phase: 0, Name: "the stage of definitions"}
	case strings.HasSuffix(o.Kind, "Class"):
		return Step{Phase: 1, Name: "the stage of classes"}
	default:
		return Step{Phase: 2, Name: "the last stage"}
	}
}
