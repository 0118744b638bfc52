package policy

import (
	"errors"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
)

// Params finds the objects that policies take as params. Each is read when first needed.
type Params struct {
	Cluster *plugin.Cluster
	values  memo.Map[paramKey, any]
}

type paramKey struct {
	id      known.ID
	version string
}

// Of returns the values of params with which a binding runs its policy. With
// none, unknown is set unless they are known to be absent. An error is a binding
// that the server finds misconfigured.
func (p *Params) Of(
	r *plugin.Request, kind schema.GroupVersionKind, ref *admissionv1.ParamRef,
) (values []any, unknown string, err error) {
	if kind.Empty() || ref == nil {
		return []any{nil}, "", nil
	}
	wanted := known.ID{GroupKind: kind.GroupKind(), Namespace: ref.Namespace, Name: ref.Name}
	scope := r.Source.Sync.Catalog.Lookup(kind).Scope
	switch {
	case ref.Namespace != "" && scope == catalog.ClusterScoped:
		return nil, "", fmt.Errorf("its paramRef has a namespace, but %s is cluster-scoped", kind.Kind)
	case ref.Namespace == "" && scope == catalog.Namespaced && r.Scope == catalog.ClusterScoped && !r.Is(known.Namespace):
		err = errors.New("its paramRef needs a namespace to match a cluster-scoped object")
	case ref.Namespace == "" && scope != catalog.ClusterScoped:
		wanted.Namespace = r.Namespace
		if r.Is(known.Namespace) {
			wanted.Namespace = r.Name
		}
	}
	for _, s := range p.find(wanted, scope, ref.Selector) {
		values = append(values, p.value(s, kind))
	}
	switch {
	case len(values) > 0:
		return values, "", nil
	case err != nil:
		return nil, "", err
	case knownAbsent(r, wanted) && ptr.Deref(ref.ParameterNotFoundAction, "") == admissionv1.DenyAction:
		return nil, "", fmt.Errorf("the cluster has no %s that its paramRef finds, and parameterNotFoundAction is Deny", kind.Kind)
	case knownAbsent(r, wanted):
		return nil, "", nil
	case ref.Name == "":
		return nil, "params of kind " + kind.Kind + " that are neither in the repository nor in a snapshot", nil
	}
	return nil, "the param " + wanted.String() + ", which is neither in the repository nor in a snapshot", nil
}

// find also takes a param that names no namespace, if it is local config or its scope is not known.
func (p *Params) find(wanted known.ID, scope catalog.Scope, selector *metav1.LabelSelector) []plugin.Source {
	var found []plugin.Source
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	for _, namespace := range slices.Compact([]string{wanted.Namespace, ""}) {
		candidates := p.Cluster.InNamespace(wanted.GroupKind, namespace)
		if wanted.Name != "" {
			candidates = nil
			id := known.ID{GroupKind: wanted.GroupKind, Namespace: namespace, Name: wanted.Name}
			if s, exists := p.Cluster.Get(id); exists {
				candidates = []plugin.Source{s}
			}
		}
		for _, s := range candidates {
			placed := namespace == wanted.Namespace || s.Local || scope == catalog.UnknownScope
			if placed && (wanted.Name != "" || err == nil && parsed.Matches(labels.Set(s.Labels()))) {
				found = append(found, s)
			}
		}
	}
	return found
}

func (p *Params) value(s plugin.Source, kind schema.GroupVersionKind) any {
	return p.values.Get(paramKey{s.ID(), kind.Version}, func() any {
		if content := p.Cluster.Stored(s, kind); content != nil {
			return content
		}
		return plugin.Unknown("the param " + s.String() + ", which is not valid")
	})
}

// knownAbsent reports whether the snapshot looked for the params, and nothing else may bring them.
func knownAbsent(r *plugin.Request, params known.ID) bool {
	placed := params.Namespace != "" || r.Scope == catalog.ClusterScoped || r.Namespace != ""
	if !placed || !r.Cluster.Snapshot.Looked(params) {
		return false
	}
	// A declared one was passed over, since it is for another cluster or namespace.
	answer := r.Cluster.Lookup(params)
	isGenerated := func(p target.Provider) bool { return p.Origin == target.Generated }
	return answer.Presence != target.Unknown && !slices.ContainsFunc(answer.Providers, isGenerated)
}

func (p *policy) paramKind() schema.GroupVersionKind {
	if p.Spec.ParamKind == nil {
		return schema.GroupVersionKind{}
	}
	return schema.FromAPIVersionAndKind(p.Spec.ParamKind.APIVersion, p.Spec.ParamKind.Kind)
}
