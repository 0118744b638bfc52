package rules

import (
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	webhookrules "k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"

	"github.com/knvet/knvet/internal/check/admission/match"
	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "self-blocking-webhook", Severity: diag.Warning,
	Doc: `A webhook that fails closed must approve its own Pods.

Once none of them runs, as on a first install or after a node is lost, the server
cannot call it, and so refuses the Pods that would bring it back. Leave its
namespace out with a namespaceSelector, or its Pods with an objectSelector.`,
	Example: example.Example{Args: "--namespace shop --applier server", Diff: example.Deployment + `
 ---
 apiVersion: v1
 kind: Service
 metadata:
   name: web
 spec:
   selector: {app: web}
   ports: [{port: 443}]
 ---
 apiVersion: admissionregistration.k8s.io/v1
 kind: ValidatingWebhookConfiguration
 metadata:
   name: guard
 webhooks:
 - name: guard.example.com
   admissionReviewVersions: [v1]
   sideEffects: None
   clientConfig:
     service: {name: web, namespace: shop}
   rules:
   - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
+  namespaceSelector:
+    matchExpressions:
+    - {key: kubernetes.io/metadata.name, operator: NotIn, values: [shop]}`},
	Check: checkSelfBlockingWebhook,
})

func checkSelfBlockingWebhook(p *analysis.Pass) {
	for _, kind := range []string{"ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"} {
		for _, object := range p.OfKind(schema.GroupKind{Group: admissionv1.GroupName, Kind: kind}) {
			// Both kinds have the fields that matter here.
			var configuration admissionv1.ValidatingWebhookConfiguration
			if !p.Sends(object) || len(object.Unknown) > 0 || object.Tree().Decode(&configuration) != nil {
				continue
			}
			for i, webhook := range configuration.Webhooks {
				if backend, found := blockedBackend(p, webhook); found {
					p.Report(object, diag.Finding{
						Path: diag.At("webhooks").Index(i).Key("name"),
						Message: fmt.Sprintf("the webhook %s fails closed and matches the Pods of %s, which serve it, so none can be created while none runs",
							webhook.Name, backend),
						Help: "leave the namespace " + backend.Namespace + " out with a namespaceSelector, or those Pods with an objectSelector; or set failurePolicy: Ignore",
					})
				}
			}
		}
	}
}

// blockedBackend returns a workload that serves the webhook, if the webhook is sure to be called for its Pods.
func blockedBackend(p *analysis.Pass, webhook admissionv1.ValidatingWebhook) (known.ID, bool) {
	service := webhook.ClientConfig.Service
	if service == nil || webhook.FailurePolicy != nil && *webhook.FailurePolicy != admissionv1.Fail || len(webhook.MatchConditions) > 0 ||
		!slices.ContainsFunc(webhook.Rules, matchesNewPods) || !selectsNamespace(p, webhook.NamespaceSelector, service.Namespace) {
		return known.ID{}, false
	}
	for _, applied := range p.Cluster.Find(known.ID{GroupKind: known.Service, Namespace: service.Namespace, Name: service.Name}) {
		var selector labels.Set
		if applied.Tree().Get("spec", "selector").Decode(&selector) != nil || len(selector) == 0 {
			continue
		}
		for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"} {
			for _, backend := range p.Cluster.OfKind(schema.GroupKind{Group: "apps", Kind: kind}) {
				var own labels.Set
				if backend.Namespace == service.Namespace && backend.Tree().Get("spec", "template", "metadata", "labels").Decode(&own) == nil &&
					selector.AsSelector().Matches(own) && selects(webhook.ObjectSelector, own) {
					return backend.ID(), true
				}
			}
		}
	}
	return known.ID{}, false
}

func matchesNewPods(rule admissionv1.RuleWithOperations) bool {
	pods := schema.GroupVersionResource{Version: "v1", Resource: "pods"}
	request := admission.NewAttributesRecord(nil, nil, pods.GroupVersion().WithKind("Pod"), "any", "any", pods, "", admission.Create, nil, false, nil)
	return (&webhookrules.Matcher{Rule: rule, Attr: request}).Matches()
}

// selectsNamespace is false if the answer depends on labels of a Namespace that is not available.
func selectsNamespace(p *analysis.Pass, selector *metav1.LabelSelector, name string) bool {
	own, found := labels.Set{}, false
	if live := p.Live.Get(target.NamespaceID(name)); live != nil {
		own, found = live.Labels(), true
	}
	for _, applied := range p.Cluster.Find(target.NamespaceID(name)) {
		own, found = labels.Merge(own, applied.Labels()), true
	}
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && selector != nil && !found {
		selected, unknown := match.NamespaceByName(parsed, name)
		return selected && unknown == ""
	}
	own[corev1.LabelMetadataName] = name
	return selects(selector, own)
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return selector == nil || err == nil && parsed.Matches(set)
}
