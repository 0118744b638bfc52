package argocd

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/applier"
)

// phaseNames are the values of the hook annotation that run an object, in the order in which they come.
var phaseNames = []string{"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"}

var phaseOfHelmHook = map[string]string{
	"pre-install": "PreSync", "pre-upgrade": "PreSync", "post-install": "PostSync", "post-upgrade": "PostSync",
	"pre-delete": "PreDelete", "post-delete": "PostDelete",
}

func isHook(o *manifest.Object) bool {
	events, _ := o.Annotation(known.HelmHook)
	return o.HasAnnotation(known.ArgoHook) || o.HasAnnotation(known.HelmHook) && events != "crd-install"
}

// isRecreated reports whether a hook is gone by the time that the next sync creates it.
func isRecreated(o *manifest.Object) bool {
	if !isHook(o) {
		return false
	}
	policies := slices.Concat(
		applier.ListIn(o, "argocd.argoproj.io/hook-delete-policy"), applier.ListIn(o, "helm.sh/hook-delete-policy"))
	hasAny := func(names ...string) bool {
		return slices.ContainsFunc(policies, func(policy string) bool { return slices.Contains(names, policy) })
	}
	// With no policy that it knows, Argo CD takes BeforeHookCreation.
	isKept := hasAny("HookFailed", "hook-failed") &&
		!hasAny("BeforeHookCreation", "before-hook-creation", "HookSucceeded", "hook-succeeded")
	return !isKept || o.Name == ""
}

// GeneratedName returns the longest name that Argo CD makes of a hook's generateName, or "" for any other object.
// It adds the start of the commit, the phase and the time.
func GeneratedName(o *manifest.Object) (name string) {
	if o.Name != "" || !isHook(o) {
		return ""
	}
	for _, phase := range phasesOf(o) {
		// The hooks of a deletion get their names from the server.
		if strings.HasSuffix(phase, "Delete") {
			continue
		}
		made := o.Metadata.Get("generateName").Str() + revision[:7] + "-" + strings.ToLower(phase) + "-1800000000"
		if len(made) > len(name) {
			name = made
		}
	}
	return name
}

// phasesOf returns when an object is applied. Helm's hooks count unless it has one of Argo CD's own.
func phasesOf(o *manifest.Object) []string {
	if !isHook(o) {
		return phaseNames[1:2]
	}
	own := applier.ListIn(o, known.ArgoHook)
	phases := slices.DeleteFunc(slices.Clone(phaseNames), func(phase string) bool { return !slices.Contains(own, phase) })
	if len(phases) > 0 || slices.Contains(own, "Skip") {
		return phases
	}
	return slices.DeleteFunc(slices.Clone(phaseNames), func(phase string) bool {
		return !slices.ContainsFunc(applier.ListIn(o, known.HelmHook),
			func(event string) bool { return phaseOfHelmHook[event] == phase })
	})
}

var order = applier.Order{
	StepOf: stepOf,
	WaitsFor: func(o *manifest.Object) bool {
		return applier.RunsPodsOrVolume(o) || o.Kind == "Job" || o.Kind == "Rollout"
	},
	LooksUpKind:      func(o *manifest.Object) bool { return !HasSyncOption(o, "SkipDryRunOnMissingResource=true") },
	SortsDefinitions: true,
	KindHelp: "give this object a later " + known.ArgoSyncWave + " than its definition, and " +
		known.ArgoSyncOptions + ": SkipDryRunOnMissingResource=true",
	Help: "give what it needs the same " + known.ArgoHook + " and an earlier " + known.ArgoSyncWave +
		", or move this object to a later phase or wave",
}

func stepOf(o *manifest.Object) applier.Step {
	phases := phasesOf(o)
	if len(phases) == 0 {
		return applier.Step{}
	}
	text, _ := o.Annotation(known.ArgoSyncWave)
	wave, err := strconv.Atoi(text)
	if err != nil {
		wave = applier.HookWeight(o)
	}
	return applier.Step{
		Phase: slices.Index(phaseNames, phases[0]),
		Wave:  wave,
		Name:  fmt.Sprintf("wave %d of the %s phase", wave, phases[0]),
	}
}
