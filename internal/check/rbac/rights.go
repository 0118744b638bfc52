package rbac

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	helpers "k8s.io/kubernetes/pkg/apis/rbac/v1"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/snapshot"
	"github.com/knvet/knvet/internal/resolve/target"
)

// Evidence says how sure it is that a reconciler has no rights but those that knvet found.
type Evidence uint8

const (
	// Unknown is no evidence: nothing is known to bind the reconciler, or a bound role is not available.
	Unknown Evidence = iota
	// Declared rests on the repository's bindings. The cluster may have more.
	Declared
	// Proved rests on a snapshot that read all bindings and their roles.
	Proved
)

// Rights is what the reconciler of a sync may do.
type Rights struct {
	t *target.Sync
	// byNamespace has "" for the whole cluster.
	byNamespace map[string]*grants
}

// grants is what the bindings of one namespace give.
type grants struct {
	role
	roles []known.ID
	// declared is set if the repository binds the reconciler, and unread if a bound role is not available.
	declared, unread bool
}

const clusterAdmin = "cluster-admin"

// Of returns nil for a RootSync without roleRefs, which is cluster-admin.
func Of(t *target.Sync) *Rights {
	var bindings []Binding
	if !configsync.IsRepoSync(t) {
		if bindings = RoleRefs(t); len(bindings) == 0 {
			return nil
		}
	}
	r := &Rights{t, map[string]*grants{"": {role: role{rules: ownRules(configsync.SyncID(t).GroupKind)}}}}
	var own []Binding
	for _, b := range append(bindings, BindingsOf(t, configsync.SyncID(t))...) {
		if b.By == t {
			own = append(own, b)
		} else {
			r.add(b, t)
		}
	}
	// A binding in its own source gives it more only if it may bind that role.
	for _, b := range own {
		if r.mayBind(b.Role, b.Namespace) {
			r.add(b, nil)
		}
	}
	return r
}

// ownRules are those that Config Sync gives every reconciler.
func ownRules(sync schema.GroupKind) []rbacv1.PolicyRule {
	syncs := strings.ToLower(sync.Kind) + "s"
	return []rbacv1.PolicyRule{
		helpers.NewRule("get", "list", "watch", "update", "patch").Groups(sync.Group).Resources(syncs, syncs+"/status").RuleOrDie(),
		helpers.NewRule("*").Groups(known.ResourceGroup.Group).Resources("resourcegroups", "resourcegroups/status").RuleOrDie(),
		helpers.NewRule("get", "list", "watch").Groups(known.CRD.Group).Resources("customresourcedefinitions").RuleOrDie(),
	}
}

func (r *Rights) add(b Binding, except *target.Sync) {
	if r.byNamespace[b.Namespace] == nil {
		r.byNamespace[b.Namespace] = &grants{}
	}
	g := r.byNamespace[b.Namespace]
	g.declared = g.declared || !b.IsLive && !b.ToEveryone
	switch found := findRole(r.t, b.Role, except); {
	case r.t.Lookup(b.Role).Searched:
	case found == nil:
		g.unread = true
	default:
		g.rules, g.roles = append(g.rules, found.rules...), append(g.roles, b.Role)
		g.isDefault, g.isOpen = g.isDefault || found.isDefault && b.Role.Name != clusterAdmin, g.isOpen || found.isOpen
	}
}

// in returns all that holds in a namespace or, for "", only what holds in every one.
func (r *Rights) in(namespace string) grants {
	all := *r.byNamespace[""]
	if own := r.byNamespace[namespace]; own != nil && namespace != "" {
		all.rules, all.roles = slices.Concat(all.rules, own.rules), slices.Concat(all.roles, own.roles)
		all.isDefault, all.isOpen = all.isDefault || own.isDefault, all.isOpen || own.isOpen
		all.declared, all.unread = all.declared || own.declared, all.unread || own.unread
	}
	return all
}

// Evidence describes the rights in a namespace or, for "", on the whole cluster.
func (r *Rights) Evidence(namespace string) Evidence {
	g, live := r.in(namespace), r.t.Live
	readAll := live.LookedFor(known.ID{GroupKind: known.ClusterRoleBinding}, snapshot.ReconcilerBindings) &&
		(namespace == "" || live.LookedFor(known.ID{GroupKind: known.RoleBinding, Namespace: namespace}, snapshot.ReconcilerBindings))
	switch {
	case g.unread:
		return Unknown
	case readAll && !g.isDefault && !g.isOpen:
		return Proved
	case g.declared || !configsync.IsRepoSync(r.t):
		return Declared
	default:
		return Unknown
	}
}

// Allows reports whether the reconciler may make a request, or may well be allowed by a role that is not available.
func (r *Rights) Allows(verb string, resource schema.GroupResource, namespace, name string) bool {
	g := r.in(namespace)
	return r.mayBeAggregated(g, resource.Group) || slices.ContainsFunc(g.rules, func(rule rbacv1.PolicyRule) bool {
		return helpers.VerbMatches(&rule, verb) && helpers.APIGroupMatches(&rule, resource.Group) &&
			helpers.ResourceMatches(&rule, resource.Resource, "") && helpers.ResourceNameMatches(&rule, name)
	})
}

// mayBeAggregated reports whether a group is of an operator that was installed some other way. Those extend admin and edit.
func (r *Rights) mayBeAggregated(g grants, group string) bool {
	return g.isOpen && group != rbacv1.APIGroupAll && !release.IsBuiltinGroup(group) && group != known.ConfigSyncGroup && !r.t.Cluster.DefinesGroup(group)
}

func (r *Rights) mayBind(role known.ID, namespace string) bool {
	return r.Allows("bind", resourceOf(role.GroupKind), namespace, role.Name)
}

func resourceOf(role schema.GroupKind) schema.GroupResource {
	return schema.GroupResource{Group: role.Group, Resource: strings.ToLower(role.Kind) + "s"}
}

// LackedVerbs returns those that Config Sync needs to keep a copy in sync, and that its reconciler lacks.
func (r *Rights) LackedVerbs(c target.PlacedObject) []string {
	verbs := []string{"get", "list", "watch", "create", "patch"}
	return slices.DeleteFunc(verbs, func(verb string) bool {
		resource := schema.GroupResource{Group: c.GVK.Group, Resource: c.Resource}
		if verb == "list" || verb == "watch" {
			// A RootSync watches all namespaces at once.
			return r.Allows(verb, resource, r.t.Settings.Namespace, "")
		}
		return verb == "create" && r.t.LiveOf(c) != nil || r.Allows(verb, resource, c.Namespace, c.Name)
	})
}
