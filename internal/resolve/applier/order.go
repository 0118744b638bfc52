package applier

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/read/manifest"
)

// Order is how an applier goes about a first apply, as far as that can keep it from ever finishing.
// The zero value is for one that goes on after a failure, so that a later try finds all in place.
type Order struct {
	// StepOf, if set, says when it creates an object. It goes no further than a step that fails.
	StepOf func(*manifest.Object) Step
	// UpgradeStepOf, if set, takes its place once the sync has been applied.
	UpgradeStepOf func(*manifest.Object) Step
	// EarlyStep is that of the kinds which a sync moves out of the last step.
	EarlyStep Step
	// DryRunsSteps is set if it has the server try all objects of a step before it applies any.
	DryRunsSteps bool
	// WaitsFor matches the objects that must be ready before the next step begins, or what depends on them.
	WaitsFor Mark
	// LooksUpKind matches the objects whose kind must be served before the steps of phase 0 begin.
	LooksUpKind Mark
	// SortsDefinitions is set if it applies a Namespace or a CRD before whatever needs it.
	SortsDefinitions bool
	// KindHelp says how to bring a kind's definition sooner, and Help any other object.
	KindHelp, Help string
}

// Step returns the one in which an object is created.
func (o Order) Step(object *manifest.Object) Step {
	if o.StepOf == nil {
		return Step{}
	}
	return o.StepOf(object)
}

// WithEarly returns the order in which some kinds come no later than in the EarlyStep.
func (o Order) WithEarly(kinds []schema.GroupKind) Order {
	usual := o
	if len(kinds) > 0 {
		o.StepOf = func(object *manifest.Object) Step {
			step := usual.Step(object)
			if slices.Contains(kinds, object.GroupKind()) && usual.EarlyStep.Before(step) {
				return usual.EarlyStep
			}
			return step
		}
	}
	return o
}

// Step is a part of an apply that must finish before the next begins.
type Step struct {
	// Phase orders the steps, then Wave, and then Turn.
	Phase, Wave int
	Turn        string
	// Name is in the applier's own words: "wave -1 of the PreSync phase".
	Name string
}

// Before reports whether s must finish before the other begins.
func (s Step) Before(other Step) bool {
	return cmp.Or(cmp.Compare(s.Phase, other.Phase), cmp.Compare(s.Wave, other.Wave), cmp.Compare(s.Turn, other.Turn)) < 0
}

// RunsPodsOrVolume matches the kinds that count as ready only once their Pods run or their volume is bound.
func RunsPodsOrVolume(o *manifest.Object) bool {
	return slices.Contains([]string{"Pod", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "PersistentVolumeClaim"}, o.Kind)
}
