// Package podsecurity is the plugin PodSecurity, which holds Pods to the level of their Namespace.
package podsecurity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	psa "k8s.io/pod-security-admission/api"
	psapolicy "k8s.io/pod-security-admission/policy"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/target"
)

const labelPrefix = "pod-security.kubernetes.io/"

var checks = sync.OnceValue(func() psapolicy.Evaluator {
	evaluator, err := psapolicy.NewEvaluator(psapolicy.DefaultChecks(), nil)
	utilruntime.Must(err)
	return evaluator
})

// podSecurity holds the policy of a Namespace without labels.
type podSecurity struct{ unlabelled psa.Policy }

// New returns the plugin for a server with a default level, which may be empty. It is nil if nothing sets a level.
func New(c *plugin.Cluster, defaultLevel psa.Level) plugin.Validator {
	open := psa.LevelVersion{Level: psa.LevelPrivileged, Version: psa.LatestVersion()}
	p := podSecurity{psa.Policy{Enforce: open, Audit: open, Warn: open}}
	p.unlabelled.Enforce.Level = cmp.Or(defaultLevel, psa.LevelPrivileged)
	if p.unlabelled.Enforce == open && !slices.ContainsFunc(c.OfKind(known.Namespace), func(namespace plugin.Source) bool {
		return hasLabels(namespace.Metadata) || c.Snapshot.Get(namespace.ID()) != nil && hasLabels(c.Snapshot.Get(namespace.ID()).Metadata)
	}) {
		return nil
	}
	return p
}

func hasLabels(metadata *tree.Node) bool {
	return slices.ContainsFunc(metadata.Get("labels").Fields(), func(label tree.Node) bool { return strings.HasPrefix(label.Key, labelPrefix) })
}

// Validate checks a Namespace's labels, and a Pod by the labels of its Namespace.
func (p podSecurity) Validate(r *plugin.Request) []plugin.Finding {
	if r.Is(known.Namespace) {
		return p.invalidLabels(r)
	}
	if !r.Is(plugin.Pod) {
		return nil
	}
	var labels map[string]string
	namespace := r.Cluster.Namespace(r.Namespace)
	if namespace != nil {
		labels = namespace.Labels
	}
	policy, bad := psa.PolicyToEvaluate(labels, p.unlabelled)
	if len(bad) > 0 || policy.Enforce.Level == psa.LevelPrivileged && policy.Warn.Level == psa.LevelPrivileged {
		return nil
	}
	pod, decoded := r.Object().(*corev1.Pod)
	if !decoded || keepsImages(r) {
		return nil
	}
	outcome, subject, level, origin := plugin.Denied, r.Subject("violates"), policy.Enforce, "Namespace "+r.Namespace+" enforces"
	if _, labelled := labels[psa.EnforceLevelLabel]; !labelled {
		origin = "the server enforces by default"
	}
	violations := evaluate(r, level, pod)
	if violations.Allowed {
		outcome, subject, level, origin = plugin.Warned, r.Source.String()+" violates", policy.Warn,
			"Namespace "+r.Namespace+" asks for in warn mode"
		violations = evaluate(r, level, pod)
	}
	switch {
	case violations.Allowed:
		return nil
	case namespace == nil && !r.Cluster.Snapshot.Lacks(target.NamespaceID(r.Namespace)):
		return []plugin.Finding{plugin.Undecided(plugin.PodSecurity, "the server's default Pod Security level", "the labels of "+plugin.UnknownNamespace)}
	}
	paths := make([]diag.Path, len(violations.ForbiddenReasons))
	for i, reason := range violations.ForbiddenReasons {
		paths[i] = locate(workload.Pod{Field: r.Manifest()}, reason, violations.ForbiddenDetails[i])
	}
	return []plugin.Finding{{
		Plugin:  plugin.PodSecurity,
		Outcome: outcome,
		Missing: !slices.ContainsFunc(paths, func(path diag.Path) bool { return !r.Lacks(path) }),
		Finding: diag.Finding{
			Path:    paths[0],
			Message: fmt.Sprintf("%s Pod Security %q, which %s: %s", subject, level, origin, violations.ForbiddenDetail()),
			Help:    hints(violations.ForbiddenReasons) + "; or use a Namespace whose level allows it",
		},
	}}
}

// evaluate caps the policy's version at the release, which knows no later one.
func evaluate(r *plugin.Request, level psa.LevelVersion, pod *corev1.Pod) psapolicy.AggregateCheckResult {
	if newest := psa.MajorMinorVersion(1, int(r.Source.Sync.Version.Minor)); newest.Older(level.Version) {
		level.Version = newest
	}
	return psapolicy.AggregateCheckResults(checks().EvaluatePod(level, &pod.ObjectMeta, &pod.Spec))
}

// keepsImages reports whether a Pod exists with the same images. The server lets such an update pass.
func keepsImages(r *plugin.Request) bool {
	if r.Old == nil {
		return false
	}
	pod, running := workload.Pod{Field: r.Manifest()}, workload.Pod{Field: manifest.Field{Node: r.Old.Tree()}}
	return slices.EqualFunc(pod.Containers(), running.Containers(), func(a, b manifest.Field) bool {
		return a.Get("image").Str() == b.Get("image").Str()
	})
}

func (p podSecurity) invalidLabels(r *plugin.Request) (findings []plugin.Finding) {
	for _, label := range r.Source.Metadata.Get("labels").Fields() {
		// A value that is no string is a fault of another kind.
		if !strings.HasPrefix(label.Key, labelPrefix) || label.Kind() != tree.String {
			continue
		}
		_, bad := psa.PolicyToEvaluate(map[string]string{label.Key: label.Text}, p.unlabelled)
		for _, fault := range bad {
			findings = append(findings, plugin.Finding{
				Plugin: plugin.PodSecurity, Outcome: plugin.Denied,
				Finding: diag.Finding{
					Path:    diag.At("metadata", "labels", label.Key),
					Message: fmt.Sprintf("Pod Security does not know %q as a value of the label %s", label.Text, label.Key),
					Help:    "the value " + fault.Detail,
				},
			})
		}
	}
	return findings
}
