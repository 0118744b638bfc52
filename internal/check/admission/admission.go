// Package admission predicts three of the server's admission plugins, by their
// own libraries: Pod Security, LimitRanger and ValidatingAdmissionPolicy.
package admission

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/parallel"
)

const policyGroup = "admissionregistration.k8s.io"

var (
	podKind        = schema.GroupKind{Kind: "Pod"}
	claimKind      = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	limitRangeKind = schema.GroupKind{Kind: "LimitRange"}
	policyKind     = schema.GroupKind{Group: policyGroup, Kind: "ValidatingAdmissionPolicy"}
	bindingKind    = schema.GroupKind{Group: policyGroup, Kind: "ValidatingAdmissionPolicyBinding"}
)

// Review returns what admission has against the objects that the applier sends.
// It reads no object unless something configures a plugin.
func Review(t *target.Target, server *validate.Server) []Objection {
	sources := newSources(t, server)
	if !sources.configureAdmission() {
		return nil
	}
	policies, objections := loadPolicies(sources), sources.unusableLocals()
	for _, on := range sources.alike(policies.paramKinds) {
		c := newCluster(sources, policies, on)
		objections = append(objections, slices.Concat(parallel.Map(t.Copies, c.review)...)...)
	}
	return merge(objections)
}

func (s *sources) configureAdmission() bool {
	return len(s.ofKind(limitRangeKind))+len(s.ofKind(policyKind))+len(s.ofKind(bindingKind)) > 0 ||
		slices.ContainsFunc(s.ofKind(known.Namespace), func(namespace source) bool {
			for _, label := range namespace.Metadata.Get("labels").Fields() {
				if strings.HasPrefix(label.Key, podSecurityPrefix) {
					return true
				}
			}
			return false
		})
}

func (c *cluster) review(sent target.Copy) []Objection {
	on := sent.On.And(c.on)
	if on == "" || !c.Sends(sent.Object) || sent.Availability == catalog.Unserved {
		return nil
	}
	r := c.newRequest(sent)
	objections := slices.Concat(r.podSecurity(), r.limitRanges(), r.policies())
	for i := range objections {
		objections[i].Object, objections[i].On = sent.Object, on
	}
	return objections
}

// must is for conversions between a type's own versions, which cannot fail.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
