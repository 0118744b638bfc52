package kyverno

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/kyverno/library"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

const unknownExpression = "an expression that knvet cannot compile"

// fault is one of a policy itself.
type fault struct {
	path          diag.Path
	message, help string
	// effect is set if Kyverno stores the policy, and the harm comes later.
	effect string
	// unchecked is set if only knvet cannot work with the policy.
	unchecked bool
}

// unreadable is a policy with a field of the wrong type.
type unreadable struct {
	path diag.Path
	err  error
}

func (u unreadable) faults() []fault {
	message := "a field has the wrong type"
	if wrong, isWrongType := errors.AsType[*json.UnmarshalTypeError](u.err); isWrongType {
		key := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
		message = fmt.Sprintf("%s cannot be of the type %s", key, wrong.Value)
	}
	return []fault{{path: u.path, message: message, help: "correct the field, and check its indentation"}}
}

func (unreadable) mutate(*evaluation) []verdict   { return nil }
func (unreadable) validate(*evaluation) []verdict { return nil }

// compileFaults returns the first expression that does not compile, since the others may follow from it.
func compileFaults(program *expression.Program, locate func(diag.Path) diag.Path) []fault {
	if len(program.Faults) == 0 {
		return nil
	}
	first := program.Faults[0]
	f := fault{path: locate(first.Path), message: first.Message, help: "correct the expression"}
	f.unchecked = library.CallsNewerFunction(first.Expression)
	return []fault{f}
}

// checkPolicy is the webhook for policies. The objects that a policy matches are told what knvet cannot evaluate.
func (p *Plugin) checkPolicy(r *plugin.Request) (findings []plugin.Finding) {
	policy := p.policyOf(r.Source)
	if policy.unknown != "" || p.cluster.Refuses(r.Source) {
		return nil
	}
	faults := policy.faults()
	if len(faults) == 0 && r.Old != nil && r.GVK.Group == ruleGroup {
		faults = checkUpdate(r.Old.Tree(), r.Source.Tree())
	}
	for _, f := range faults {
		finding := plugin.Finding{Plugin: plugin.KyvernoPolicy, Outcome: plugin.Denied}
		finding.Path, finding.Help, finding.Effect = f.path, f.help, f.effect
		finding.Message = r.Source.String() + " is not valid: " + expression.OneLine(f.message)
		if !f.unchecked {
			findings = append(findings, finding)
		}
	}
	return findings
}

// checkUpdate finds a generate rule of which Kyverno allows no such change. It allows any if a target changes too.
func checkUpdate(before, after *tree.Node) []fault {
	oldRules, newRules := before.Get("spec", "rules").Items(), after.Get("spec", "rules").Items()
	synchronizes := func(r tree.Node) bool { return r.Get("generate", "synchronize").Bool() }
	ignored := []string{"generate", "skipBackgroundRequests"}
	if !slices.ContainsFunc(oldRules, synchronizes) {
		ignored = append(ignored, "match")
	}
	mutable := []string{"synchronize", "data", "foreach", "orphanDownstreamOnPolicyDelete", "generateExisting"}
	var faults []fault
	for _, old := range oldRules {
		if !old.Get("generate").IsSet() {
			continue
		}
		hasSameTarget := func(r tree.Node) bool {
			return r.Get("generate").IsSet() && changedKey(old.Get("generate"), r.Get("generate"), mutable) == ""
		}
		i := slices.IndexFunc(newRules, hasSameTarget)
		if i < 0 {
			return nil
		}
		if !slices.ContainsFunc(newRules, func(r tree.Node) bool { return changedKey(&old, &r, ignored) == "" }) {
			key := changedKey(&old, &newRules[i], ignored)
			faults = append(faults, fault{
				path:    rulePath(i).Key(key),
				message: "the " + key + " of a generate rule is immutable, and the change alters it",
				help:    "add the changed rule as a new policy, and set orphanDownstreamOnPolicyDelete before you remove this",
			})
		}
	}
	return faults
}

// changedKey returns the first key of two maps whose values differ, or "".
func changedKey(before, after *tree.Node, ignored []string) string {
	keys := maps.Clone(before.Object())
	maps.Copy(keys, after.Object())
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !slices.Contains(ignored, key) && !reflect.DeepEqual(before.Get(key).Plain(), after.Get(key).Plain()) {
			return key
		}
	}
	return ""
}
