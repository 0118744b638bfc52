package kustomize

import (
	"bytes"
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
)

// A build goes on without what has not been pulled. It passes over the steps that may be
// meant for the objects that it lacks, and marks those that a missing step could change.

func hasCause(err error, cause Cause) bool {
	failure, typed := errors.AsType[*Failure](err)
	return typed && failure.Cause == cause
}

// isForNotPulled reports whether a plugin failed because a file that it loads has not been pulled.
func (b *build) isForNotPulled(err error) bool {
	return err != nil && b.refusal != nil && b.refusal.Cause == NotPulled
}

func (a *accumulator) markUnfinished() {
	for _, o := range a.objects {
		o.unfinished = true
	}
}

// markUsers marks the objects that hold a text.
func (a *accumulator) markUsers(text string) {
	for _, o := range a.objects {
		data, _ := encode(o.Resource)
		o.unfinished = o.unfinished || bytes.Contains(data, []byte(text))
	}
}

// patchAvailable applies each strategic merge patch whose object is there.
func patchAvailable(patches []*resource.Resource) func(resmap.ResMap) error {
	return func(m resmap.ResMap) error {
		for _, patch := range patches {
			for _, target := range m.GetMatchingResourcesByAnyId(patch.OrgId().Equals) {
				if err := target.ApplySmPatch(patch); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// createInPlaceOfAbsent lets a generator make what it would replace, since none of the old data would stay.
// One that hashes is left alone: the absent object decides whether its name gets the hash.
func createInPlaceOfAbsent(m, generated resmap.ResMap) {
	for _, r := range generated.Resources() {
		if r.Behavior() == types.BehaviorReplace && !r.NeedHashSuffix() && isAbsent(m, r) {
			r.SetBehavior(types.BehaviorCreate)
		}
	}
}

// mergesIntoAbsent reports whether a generator is to change an object that is not there.
func mergesIntoAbsent(m, generated resmap.ResMap) bool {
	return slices.ContainsFunc(generated.Resources(), func(r *resource.Resource) bool {
		changes := r.Behavior() == types.BehaviorMerge || r.Behavior() == types.BehaviorReplace
		return changes && isAbsent(m, r)
	})
}

func isAbsent(m resmap.ResMap, r *resource.Resource) bool {
	return len(m.GetMatchingResourcesByAnyId(r.CurId().Equals)) == 0
}

// replace runs replacements. If they fail, their source may be among the missing objects.
func (b *build) replace(a *accumulator, plugin *replacementTransformer) error {
	err := a.change(b.step(Replacement), a.objects, plugin.Transform)
	if err == nil || !a.lacksObjects {
		return err
	}
	for _, replacement := range plugin.ReplacementList {
		if replacement.Path != "" {
			// The plugin does not tell what the file holds.
			a.markUnfinished()
		}
		a.markTargets(replacement.Targets)
	}
	return nil
}

func (a *accumulator) markTargets(targets []*types.TargetSelector) {
	for _, target := range targets {
		if target == nil || target.Select == nil {
			continue
		}
		selected, _ := resMapOf(a.objects).Select(*target.Select)
		for _, o := range among(a.objects, selected) {
			o.unfinished = true
		}
	}
}
