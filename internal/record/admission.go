package record

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/defaults"
	"github.com/knvet/knvet/internal/check/admission/gatekeeper"
	"github.com/knvet/knvet/internal/check/admission/kyverno"
	"github.com/knvet/knvet/internal/check/admission/limitrange"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/admission/policy"
	"github.com/knvet/knvet/internal/check/admission/quota"
	"github.com/knvet/knvet/internal/check/admission/webhook"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier/cliutils"
	"github.com/knvet/knvet/internal/resolve/target"
)

// wantAdmission asks for what configures the admission plugins.
func (n *needs) wantAdmission(t *target.Sync) {
	for _, namespace := range n.namespaces(t) {
		n.want(query{ID: known.ID{GroupKind: limitrange.Kind, Namespace: namespace}})
		n.wantIfServed(known.ID{GroupKind: quota.Kind, Namespace: namespace})
		for _, kind := range kyverno.Kinds {
			if n.kinds[kind].namespaced {
				n.want(query{ID: known.ID{GroupKind: kind, Namespace: namespace}})
			}
		}
	}
	n.want(query{ID: known.ID{GroupKind: policy.ValidatingKind}})
	n.want(query{ID: known.ID{GroupKind: policy.BindingKind(policy.ValidatingKind)}})
	for _, kind := range slices.Concat([]schema.GroupKind{policy.MutatingKind, policy.BindingKind(policy.MutatingKind), webhook.Kind}, kyverno.Kinds) {
		if !n.kinds[kind].namespaced {
			n.wantIfServed(known.ID{GroupKind: kind})
		}
	}
	for _, c := range t.Placed {
		switch kind := c.GroupKind(); {
		case workload.IsBuiltin(kind):
			n.wantIfServed(known.ID{GroupKind: defaults.PriorityClass})
			if len(workload.Claims(kind, c.Tree())) > 0 {
				n.wantIfServed(known.ID{GroupKind: defaults.StorageClass})
			}
		case kind == plugin.Claim:
			n.wantIfServed(known.ID{GroupKind: defaults.StorageClass})
		case kind.Group == defaults.IngressClass.Group && kind.Kind == "Ingress":
			n.wantIfServed(known.ID{GroupKind: defaults.IngressClass})
		}
	}
	n.wantGatekeeper()
	for _, kind := range kyverno.ExceptionKinds {
		// An exception in any namespace may cover an object in any other.
		n.wantIfServed(known.ID{GroupKind: kind})
	}
}

// wantKyvernoInputs asks for Kyverno's settings, and for the ConfigMaps that its policies look up.
func (n *needs) wantKyvernoInputs(t *target.Sync) {
	for _, kind := range kyverno.Kinds {
		for _, root := range n.liveAndDeclared(t, kind) {
			for _, id := range append(kyverno.ConfigMaps(root), kyverno.StockConfig) {
				n.want(query{ID: id, use: asParam})
			}
		}
	}
}

func (n *needs) wantIfServed(id known.ID) {
	if _, served := n.kinds[id.GroupKind]; served {
		n.want(query{ID: id})
	}
}

func (n *needs) wantGatekeeper() {
	if _, installed := n.kinds[known.ConstraintTemplate]; !installed {
		return
	}
	n.wantIfServed(gatekeeper.Webhook)
	kinds := []schema.GroupKind{known.ConstraintTemplate, gatekeeper.ConfigKind, gatekeeper.SyncSetKind, gatekeeper.ExpansionKind}
	for kind := range n.kinds {
		if kind.Group == known.ConstraintGroup || kind.Group == gatekeeper.MutatorGroup {
			kinds = append(kinds, kind)
		}
	}
	for _, kind := range kinds {
		n.want(query{ID: known.ID{GroupKind: kind}})
	}
}

// wantPolicyInputs asks for what the policies of the sync's cluster read, and what its quotas count.
func (n *needs) wantPolicyInputs(t *target.Sync) {
	for _, kind := range []schema.GroupKind{policy.ValidatingKind, policy.MutatingKind} {
		paramKinds := map[string][]schema.GroupVersionKind{}
		for _, root := range n.liveAndDeclared(t, kind) {
			name, params := root.Get("metadata", "name").Str(), root.Get("spec", "paramKind")
			paramKinds[name] = append(paramKinds[name], schema.FromAPIVersionAndKind(params.Get("apiVersion").Str(), params.Get("kind").Str()))
		}
		for _, binding := range n.liveAndDeclared(t, policy.BindingKind(kind)) {
			for _, params := range paramKinds[binding.Get("spec", "policyName").Str()] {
				n.wantParams(t, params, binding.Get("spec", "paramRef"))
			}
		}
	}
	if !n.followed[t.Cluster] {
		n.followed[t.Cluster] = true
		n.wantInventory(t)
		n.wantKyvernoInputs(t)
	}
	// A workload that is pruned makes room in a quota, so its spec is needed too.
	if owner := cliutils.InventoryOf(t); owner.Known && n.objects[owner.Group] != nil &&
		len(n.liveAndDeclared(t, quota.Kind)) > 0 {
		for _, id := range cliutils.Entries(n.tree(owner.Group)) {
			if workload.IsBuiltin(id.GroupKind) {
				n.want(query{ID: id})
			}
		}
	}
}

// liveAndDeclared returns what has been read of a kind, what the cluster's syncs apply, and the sync's local config.
func (n *needs) liveAndDeclared(t *target.Sync, kind schema.GroupKind) []*tree.Node {
	roots := n.ofKind(kind)
	for _, applied := range t.Cluster.OfKind(kind) {
		roots = append(roots, applied.Tree())
	}
	for _, object := range t.All {
		if object.Local && object.Is(kind) {
			roots = append(roots, object.Tree())
		}
	}
	return roots
}

// wantInventory asks for all objects of each kind that Gatekeeper syncs and that a template in use names beside data.inventory.
func (n *needs) wantInventory(t *target.Sync) {
	var code []string
	for _, template := range n.liveAndDeclared(t, known.ConstraintTemplate) {
		kind := gatekeeper.ConstraintKind(template)
		if text := fmt.Sprint(template.Get("spec", "targets").Plain()); strings.Contains(text, "data.inventory") && len(n.liveAndDeclared(t, kind)) > 0 {
			code = append(code, text)
		}
	}
	for _, config := range slices.Concat(n.liveAndDeclared(t, gatekeeper.ConfigKind), n.liveAndDeclared(t, gatekeeper.SyncSetKind)) {
		for _, kind := range gatekeeper.SyncedKinds(config) {
			if kind.GroupKind() != known.Secret && slices.ContainsFunc(code, func(text string) bool { return strings.Contains(text, kind.Kind) }) {
				n.want(query{ID: known.ID{GroupKind: kind.GroupKind()}, version: kind.Version})
			}
		}
	}
}

// wantParams leaves out Secrets, which would be of no use without their values.
func (n *needs) wantParams(t *target.Sync, kind schema.GroupVersionKind, ref *tree.Node) {
	if kind.Kind == "" || !ref.IsSet() || kind.GroupKind() == known.Secret {
		return
	}
	n.wantCRD(kind.GroupKind())
	namespaces := []string{ref.Get("namespace").Str()}
	if !n.kinds[kind.GroupKind()].namespaced {
		namespaces = []string{""}
	} else if namespaces[0] == "" {
		namespaces = n.namespaces(t)
	}
	for _, namespace := range namespaces {
		n.want(query{ID: known.ID{GroupKind: kind.GroupKind(), Namespace: namespace, Name: ref.Get("name").Str()}, version: kind.Version, use: asParam})
	}
}
