// Package quota is the plugin ResourceQuota. It charges all that the syncs apply
// to a namespace against its quotas, with Kubernetes' own evaluators.
package quota

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/memo"
)

// Kind configures the plugin.
var Kind = schema.GroupKind{Kind: "ResourceQuota"}

type quotas struct {
	cluster *plugin.Cluster
	mutate  func(*plugin.Request)
	// byNamespace holds the findings of all of a namespace's objects, since each depends on those before it.
	byNamespace memo.Map[string, map[requestKey][]plugin.Finding]
}

// requestKey identifies a request within a namespace.
type requestKey struct {
	object *target.Object
	// template is the path of the one that the object is made from, if any.
	template string
}

func keyOf(r *plugin.Request) requestKey {
	if r.Parent == nil {
		return requestKey{object: r.Source.Object}
	}
	return requestKey{r.Source.Object, r.Manifest().Path.String()}
}

// New returns the plugin, or nil if the cluster has no quota. It calls mutate on the requests that it makes itself.
func New(c *plugin.Cluster, mutate func(*plugin.Request)) plugin.Validator {
	if len(c.OfKind(Kind)) == 0 {
		return nil
	}
	return &quotas{cluster: c, mutate: mutate}
}

func (q *quotas) Validate(r *plugin.Request) []plugin.Finding {
	if !isNamespaced(r.Source) {
		return nil
	}
	return q.byNamespace.Get(r.Namespace, func() map[requestKey][]plugin.Finding { return q.chargeNamespace(r.Namespace) })[keyOf(r)]
}

func isNamespaced(s plugin.Source) bool { return s.Namespace != "" || s.Scope == catalog.Namespaced }
