package admission

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/clusterset"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Objection is one thing that a plugin has against an object. Nothing in it holds a Secret's value.
type Objection struct {
	Plugin  Plugin
	Outcome Outcome
	Object  *target.Object
	On      clusterset.Set
	// Path may end in fields that the manifest lacks.
	Path          diag.Path
	Message, Help string
	// Local is set if the binding is local config, which the cluster need not have.
	Local bool
}

// Plugin is a step of admission.
type Plugin uint8

// The plugins.
const (
	PodSecurity Plugin = iota + 1
	LimitRanger
	ValidatingPolicy
)

// Outcome is what becomes of the object.
type Outcome uint8

const (
	// Refused is an object that the server does not store.
	Refused Outcome = iota + 1
	// Stalled is a workload that is stored, and whose Pods or claims are refused.
	Stalled
	// Warned is an object that is stored with a warning.
	Warned
	// Undecided is an object whose outcome rests on something that knvet cannot know.
	Undecided
	// Unusable is a local-config policy or binding that no server would accept, and so checks nothing.
	Unusable
)

// merge makes one objection of those that a manifest meets in several namespaces or clusters.
func merge(objections []Objection) []Objection {
	type fault struct {
		object     *target.Object
		outcome    Outcome
		path, help string
		// message tells a policy's validations apart. Other plugins' messages differ by namespace.
		message string
	}
	first := map[fault]int{}
	var merged []Objection
	for _, o := range objections {
		key := fault{o.Object, o.Outcome, o.Path.String(), o.Help, ""}
		if o.Plugin == ValidatingPolicy {
			key.message = o.Message
		}
		if i, seen := first[key]; seen {
			merged[i].On = merged[i].On.Or(o.On)
			continue
		}
		first[key] = len(merged)
		merged = append(merged, o)
	}
	return merged
}
