package admission

import (
	"errors"
	"fmt"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
)

// params returns the values of params with which a binding runs its policy. With
// none, doubt is set unless they are known to be absent. An error is a binding
// that the server finds misconfigured.
func (r *request) params(b binding) (values []any, doubt string, err error) {
	kind, ref := b.policy.Spec.ParamKind, b.Spec.ParamRef
	if kind == nil || ref == nil {
		return []any{nil}, "", nil
	}
	wanted := known.ID{GroupKind: b.policy.paramKind().GroupKind(), Namespace: ref.Namespace, Name: ref.Name}
	switch scope := r.cluster.Catalog.Lookup(b.policy.paramKind()).Scope; {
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
	for _, param := range r.cluster.params[b.policy.paramKind()] {
		if param.isParam(wanted, ref.Selector) {
			values = append(values, param.value())
		}
	}
	switch {
	case len(values) > 0:
		return values, "", nil
	case err != nil:
		return nil, "", err
	case r.knownAbsent(wanted) && ptr.Deref(ref.ParameterNotFoundAction, "") == admissionv1.DenyAction:
		return nil, "", fmt.Errorf("the cluster has no %s that its paramRef finds, and parameterNotFoundAction is Deny", kind.Kind)
	case r.knownAbsent(wanted):
		return nil, "", nil
	case ref.Name == "":
		return nil, "params of kind " + kind.Kind + " that are neither in the package nor in a snapshot", nil
	}
	return nil, "the param " + wanted.String() + ", which is neither in the package nor in a snapshot", nil
}

// knownAbsent reports whether the snapshot looked for the params, and the package cannot hide them.
func (r *request) knownAbsent(params known.ID) bool {
	placed := params.Namespace != "" || r.Scope == catalog.ClusterScoped || r.Namespace != ""
	return placed && r.cluster.Live.Looked(params) && !r.cluster.MayHaveMissed(params.Kind, params.Name)
}

func (p *policy) paramKind() schema.GroupVersionKind {
	if p.Spec.ParamKind == nil {
		return schema.GroupVersionKind{}
	}
	return schema.FromAPIVersionAndKind(p.Spec.ParamKind.APIVersion, p.Spec.ParamKind.Kind)
}

// param is an object that a policy may take as params. It is read when first needed.
type param struct {
	source
	// anywhere is set if it names no namespace and is local config, or its scope is not known.
	anywhere bool
	value    func() any
}

func (p param) isParam(wanted known.ID, selector *metav1.LabelSelector) bool {
	if p.namespace != wanted.Namespace && !p.anywhere {
		return false
	}
	if wanted.Name != "" {
		return p.Name == wanted.Name
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(labels.Set(p.Labels()))
}

func (c *cluster) newParam(s source, kind schema.GroupVersionKind) param {
	anywhere := s.namespace == "" && (s.isLocal() || c.Catalog.Lookup(kind).Scope == catalog.UnknownScope)
	return param{s, anywhere, sync.OnceValue(func() any {
		if s.declared == nil {
			return c.recorded(s.Object, kind)
		}
		if value := c.stored(s.GVK, s.Tree(), s.namespace, kind, nil); value != nil {
			return value
		}
		return unknown("the param " + s.String() + ", which is not valid")
	})}
}
