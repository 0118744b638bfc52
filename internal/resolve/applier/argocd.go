package applier

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
)

// ArgoCD is the application controller, as of Argo CD 3.
var ArgoCD = register(Profile{
	Name: "argocd", Title: "Argo CD",

	ReadsFile:     func(file *manifest.File) bool { return !file.IsKptfile() },
	SkipsFile:     argoSkipsFile,
	Parse:         argoParse,
	RendersCharts: true, ConfiguresKustomize: true,
	SendsLocalConfig:  true,
	Skips:             func(o *manifest.Object) bool { return len(argoPhases(o)) == 0 },
	Hooks:             Hooks{known.ArgoHook: slices.Concat(argoPhaseNames, []string{"Skip"}), helmHook: slices.Concat(helmEvents, []string{"crd-install"})},
	DropsNullMetadata: true, RefusesNullAnnotation: true,

	DropsStrayNamespace: true, AllowsOtherNamespaces: true, NeedsNamespace: true,
	GeneratesName: isArgoHook,
	Duplicates:    DuplicatesOverride,
	StopsAll:      "Argo CD would apply nothing of the Application",

	ServerSideHelp:    "add ServerSideApply=true to the Application's syncOptions, or to the object's annotation " + known.ArgoSyncOptions,
	MethodOf:          argoMethod,
	DropsUnknownField: isNotServerSide,
	Order:             argoOrder,
	OnRefusal:         Effect{diag.BlocksObject, "the apply of this object would fail, and the sync stop after its wave"},
	OnUnknownKind:     Effect{Blocks: diag.BlocksSync},
	OnUnknownVersion:  Effect{Blocks: diag.BlocksSync},
	FieldManagers:     []string{"argocd-controller"},
	Annotations:       []string{"argocd.argoproj.io/tracking-id"},
	Recreates:         isArgoHook,
	Forces:            func(o *manifest.Object) bool { return hasSyncOption(o, "Force=true") },

	Orphans: "no resources-finalizer, or with preserveResourcesOnDeletion in an ApplicationSet",
	Keep:    Annotation{known.ArgoSyncOptions, "Prune=false"},
	NeverPrunes: func(o *manifest.Object) bool {
		return isArgoHook(o) || hasSyncOption(o, "Prune=false") || hasSyncOption(o, "Prune=confirm")
	},
	KeepsOnRemoval: func(o *manifest.Object) bool {
		return o.Is(known.CRD) || hasSyncOption(o, "Delete=false") || hasSyncOption(o, "Delete=confirm") || helmKeep.On(o)
	},
})

var argoParse = manifest.ParseOptions{AnyKindIsList: true}

// argoSkipsFile passes over a marked file, and YAML whose first document is no object, unless it looks like a manifest.
func argoSkipsFile(file *manifest.File) bool {
	has := func(text string) bool { return bytes.Contains(file.Data, []byte(text)) }
	if has("+argocd:skip-file-rendering") {
		return true
	}
	if file.IsJSON() || has("apiVersion:") && has("kind:") && has("metadata:") {
		return false
	}
	for _, document := range new(*file).Documents() {
		document = document.Parse(argoParse)
		if len(document.Objects) > 0 || document.PastLimit() != nil {
			return false
		}
		if len(document.Defects) > 0 {
			// The decoder asks only for a kind.
			return document.Defects[0].Cause != manifest.NoAPIVersion
		}
	}
	return false
}

func hasSyncOption(o *manifest.Object, option string) bool {
	return slices.Contains(listIn(o, known.ArgoSyncOptions), option)
}

func argoMethod(o *manifest.Object, ofSync Method) Method {
	switch {
	case ofSync == Replace || hasSyncOption(o, "Replace=true"):
		return Replace
	case hasSyncOption(o, "ServerSideApply=false"):
		return ClientSideApply
	case hasSyncOption(o, "ServerSideApply=true"):
		return ServerSideApply
	default:
		return ofSync
	}
}

// argoPhaseNames are the values of the hook annotation that run an object, in the order in which they come.
var argoPhaseNames = []string{"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"}

var argoPhaseOfHelmHook = map[string]string{
	"pre-install": "PreSync", "pre-upgrade": "PreSync", "post-install": "PostSync", "post-upgrade": "PostSync",
	"pre-delete": "PreDelete", "post-delete": "PostDelete",
}

func isArgoHook(o *manifest.Object) bool {
	events, _ := o.Annotation(helmHook)
	return o.HasAnnotation(known.ArgoHook) || isHelmHook(o) && events != "crd-install"
}

// argoPhases returns when an object is applied. Helm's hooks count unless it has one of Argo CD's own.
func argoPhases(o *manifest.Object) []string {
	if !isArgoHook(o) {
		return argoPhaseNames[1:2]
	}
	own := listIn(o, known.ArgoHook)
	phases := slices.DeleteFunc(slices.Clone(argoPhaseNames), func(phase string) bool { return !slices.Contains(own, phase) })
	if len(phases) > 0 || slices.Contains(own, "Skip") {
		return phases
	}
	return slices.DeleteFunc(slices.Clone(argoPhaseNames), func(phase string) bool {
		return !slices.ContainsFunc(listIn(o, helmHook), func(event string) bool { return argoPhaseOfHelmHook[event] == phase })
	})
}

var argoOrder = Order{
	StepOf:           argoStep,
	WaitsFor:         func(o *manifest.Object) bool { return runsPodsOrVolume(o) || o.Kind == "Job" || o.Kind == "Rollout" },
	LooksUpKind:      func(o *manifest.Object) bool { return !hasSyncOption(o, "SkipDryRunOnMissingResource=true") },
	SortsDefinitions: true,
	KindHelp:         "give this object a later " + known.ArgoSyncWave + " than its definition, and " + known.ArgoSyncOptions + ": SkipDryRunOnMissingResource=true",
	Help:             "give what it needs the same " + known.ArgoHook + " and an earlier " + known.ArgoSyncWave + ", or move this object to a later phase or wave",
}

func argoStep(o *manifest.Object) Step {
	phases := argoPhases(o)
	if len(phases) == 0 {
		return Step{}
	}
	text, _ := o.Annotation(known.ArgoSyncWave)
	wave, err := strconv.Atoi(text)
	if err != nil {
		wave = hookWeight(o)
	}
	return Step{Phase: slices.Index(argoPhaseNames, phases[0]), Wave: wave, Name: fmt.Sprintf("wave %d of the %s phase", wave, phases[0])}
}
