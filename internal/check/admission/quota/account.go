package quota

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quotav1 "k8s.io/apiserver/pkg/quota/v1"

	"github.com/knvet/knvet/internal/check/admission/plugin"
)

// account is one quota, and what has been charged to it so far.
type account struct {
	source plugin.Source
	// quota has its status filled in, since the evaluators read that.
	quota corev1.ResourceQuota
	names []corev1.ResourceName
	used  corev1.ResourceList
	// recorded is the live status.used, which already counts what exists.
	recorded corev1.ResourceList
}

func (q *quotas) openAccounts(namespace string) (accounts []*account) {
	for _, s := range q.cluster.BindingIn(Kind, namespace) {
		a := &account{source: s}
		if !q.cluster.Decode(s, &a.quota) {
			continue
		}
		a.quota.Status = corev1.ResourceQuotaStatus{Hard: a.quota.Spec.Hard}
		a.names = slices.Sorted(maps.Keys(a.quota.Spec.Hard))
		if live := q.cluster.Snapshot.Get(s.ID()); live != nil && live.Tree().Get("status", "used").Decode(&a.recorded) != nil {
			a.recorded = nil
		}
		a.used = quotav1.Mask(a.recorded, a.names)
		accounts = append(accounts, a)
	}
	return accounts
}

// addExisting counts what is already on the cluster, for the resources whose live usage is not known.
func (a *account) addExisting(usage corev1.ResourceList) {
	for name, amount := range usage {
		if _, counted := a.recorded[name]; !counted {
			a.used = quotav1.Add(a.used, corev1.ResourceList{name: amount})
		}
	}
}

func (a *account) release(usage corev1.ResourceList) {
	a.used = quotav1.SubtractWithNonNegativeResult(a.used, usage)
}

// exceeded returns the resources for which growth does not fit. One that does not grow passes even over quota.
func (a *account) exceeded(growth corev1.ResourceList) (names []corev1.ResourceName) {
	total := quotav1.Add(a.used, growth)
	for _, name := range a.names {
		if grows, sum := growth[name], total[name]; grows.Sign() > 0 && sum.Cmp(a.quota.Spec.Hard[name]) > 0 {
			names = append(names, name)
		}
	}
	return names
}

func times(usage corev1.ResourceList, count int64) corev1.ResourceList {
	product := corev1.ResourceList{}
	for name, amount := range usage {
		amount = amount.DeepCopy()
		amount.Mul(count)
		product[name] = amount
	}
	return product
}

func text(amount resource.Quantity) string { return amount.String() }
