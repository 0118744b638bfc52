package rbac

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	helpers "k8s.io/kubernetes/pkg/apis/rbac/v1"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Escalation is why the server would not let a reconciler write a role or a binding.
type Escalation struct {
	Cause Cause
	Path  diag.Path
	// Role is the one that is written or bound.
	Role known.ID
	// Lacked are the rights that it grants and the reconciler does not hold, each with one verb and one resource or URL.
	Lacked []rbacv1.PolicyRule
}

// Cause sorts escalations.
type Cause uint8

const (
	// NotHeld grants rights that the reconciler lacks.
	NotHeld Cause = iota + 1
	// Aggregates is an aggregationRule, which only a cluster-admin may write.
	Aggregates
	// MissingRole is a binding to a role that the snapshot proves absent.
	MissingRole
	// UnreadRole is a binding to a role that is not available, and TooWide a role past MaxRights. Neither is checked.
	UnreadRole
	TooWide
)

// MaxRights is the most combinations of verb, group, resource and name that one role is checked for.
const MaxRights = 100_000

// Escalation returns nil for a copy that the reconciler may write, or that is no role or binding.
func (r *Rights) Escalation(c target.PlacedObject) *Escalation {
	switch {
	case c.Is(known.Role) || c.Is(known.ClusterRole):
		return r.ofRole(c)
	case c.Is(known.RoleBinding) || c.Is(known.ClusterRoleBinding):
		return r.ofBinding(c)
	default:
		return nil
	}
}

var everything = []rbacv1.PolicyRule{
	{Verbs: []string{rbacv1.VerbAll}, APIGroups: []string{rbacv1.APIGroupAll}, Resources: []string{rbacv1.ResourceAll}},
	{Verbs: []string{rbacv1.VerbAll}, NonResourceURLs: []string{rbacv1.NonResourceAll}},
}

func (r *Rights) ofRole(c target.PlacedObject) *Escalation {
	written := decode(c.Object.Object)
	if written == nil || r.Allows("escalate", resourceOf(c.GroupKind()), c.Namespace, c.Name) {
		return nil
	}
	if written.AggregationRule != nil && len(written.AggregationRule.ClusterRoleSelectors) > 0 && len(r.lacked(everything, "")) > 0 {
		return &Escalation{Cause: Aggregates, Path: diag.At("aggregationRule"), Role: c.ID()}
	}
	if countRights(written.Rules) > MaxRights {
		return &Escalation{Cause: TooWide, Path: diag.At("rules"), Role: c.ID()}
	}
	e := &Escalation{Cause: NotHeld, Role: c.ID()}
	for i := range written.Rules {
		if lacked := r.lacked(written.Rules[i:i+1], c.Namespace); len(lacked) > 0 {
			if e.Lacked = append(e.Lacked, lacked...); e.Path == nil {
				e.Path = diag.At("rules").Index(i)
			}
		}
	}
	if e.Path == nil {
		return nil
	}
	return e
}

func (r *Rights) ofBinding(c target.PlacedObject) *Escalation {
	e := &Escalation{Cause: NotHeld, Path: diag.At("roleRef", "name"), Role: snapshot.RoleOf(c.Tree(), c.Namespace)}
	if e.Role.Name == "" || r.mayBind(e.Role, c.Namespace) || r.holds(e.Role, c.Namespace) {
		return nil
	}
	for own := range r.t.Find(e.Role) {
		// That the role itself is refused is the fault.
		if r.ofRole(own) != nil {
			return nil
		}
	}
	switch bound := findRole(r.t, e.Role, nil); {
	case r.t.Lookup(e.Role).IsProvedAbsent():
		e.Cause = MissingRole
	case bound == nil:
		e.Cause = UnreadRole
	case countRights(bound.rules) > MaxRights:
		e.Cause = TooWide
	default:
		if e.Lacked = r.lacked(bound.rules, c.Namespace); bound.isDefault {
			// The cluster's release may be older, and its default roles have grown only in other groups.
			e.Lacked = slices.DeleteFunc(e.Lacked, func(rule rbacv1.PolicyRule) bool {
				return !slices.ContainsFunc([]string{"", "apps", "batch", known.RBACGroup}, func(group string) bool { return helpers.APIGroupMatches(&rule, group) })
			})
		}
		if len(e.Lacked) == 0 {
			return nil
		}
	}
	return e
}

// holds reports whether the reconciler is bound to the role, or to a default role that includes it on every cluster.
func (r *Rights) holds(role known.ID, namespace string) bool {
	widest := []string{"admin", "edit", "view"}
	return slices.ContainsFunc(r.in(namespace).roles, func(held known.ID) bool {
		rank := slices.Index(widest, held.Name)
		return held == role || held.GroupKind == known.ClusterRole && role.GroupKind == known.ClusterRole && rank >= 0 && slices.Contains(widest[rank:], role.Name)
	})
}

func (r *Rights) lacked(rules []rbacv1.PolicyRule, namespace string) []rbacv1.PolicyRule {
	held := r.in(namespace)
	_, lacked := validation.Covers(held.rules, rules)
	return slices.DeleteFunc(lacked, func(rule rbacv1.PolicyRule) bool {
		return len(rule.APIGroups) == 1 && r.mayBeAggregated(held, rule.APIGroups[0])
	})
}

func countRights(rules []rbacv1.PolicyRule) (count float64) {
	for _, rule := range rules {
		count += float64(len(rule.Verbs)) * (float64(len(rule.APIGroups))*float64(len(rule.Resources))*float64(max(len(rule.ResourceNames), 1)) + float64(len(rule.NonResourceURLs)))
	}
	return count
}
