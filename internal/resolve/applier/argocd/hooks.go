package argocd

import (
	"fmt"
	"slices"
	"strconv"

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
	LooksUpKind:      func(o *manifest.Object) bool { return !hasSyncOption(o, "SkipDryRunOnMissingResource=true") },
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
