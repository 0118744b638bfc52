package admission

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	psa "k8s.io/pod-security-admission/api"
	psapolicy "k8s.io/pod-security-admission/policy"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

const podSecurityPrefix = "pod-security.kubernetes.io/"

var podSecurityChecks = sync.OnceValue(func() psapolicy.Evaluator {
	evaluator, err := psapolicy.NewEvaluator(psapolicy.DefaultChecks(), nil)
	if err != nil {
		panic(err)
	}
	return evaluator
})

func unlabelledPolicy() psa.Policy {
	open := psa.LevelVersion{Level: psa.LevelPrivileged, Version: psa.LatestVersion()}
	return psa.Policy{Enforce: open, Audit: open, Warn: open}
}

// podSecurity checks a Namespace's labels, and a Pod or workload by the labels of its Namespace.
func (r *request) podSecurity() []Objection {
	if r.Is(known.Namespace) {
		return r.badPodSecurityLabels()
	}
	namespace := r.cluster.namespaces[r.Namespace]
	if namespace == nil || !workload.IsBuiltin(r.GroupKind()) {
		return nil
	}
	policy, bad := psa.PolicyToEvaluate(namespace.Labels, unlabelledPolicy())
	if len(bad) > 0 || policy.Enforce.Level == psa.LevelPrivileged && policy.Warn.Level == psa.LevelPrivileged {
		return nil
	}
	template, pod := r.pod()
	if pod == nil || r.Is(podKind) && r.keepsImages(template) {
		return nil
	}
	outcome, subject := r.refusal("violates")
	mode, level := "enforces", policy.Enforce
	violations := r.cluster.violations(level, pod)
	if violations.Allowed {
		outcome, subject = Warned, r.String()+" violates"
		mode, level = "asks for in warn mode", policy.Warn
		violations = r.cluster.violations(level, pod)
	}
	if violations.Allowed {
		return nil
	}
	return []Objection{{
		Plugin:  PodSecurity,
		Outcome: outcome,
		Path:    locate(template, violations.ForbiddenReasons[0], violations.ForbiddenDetails[0]),
		Message: fmt.Sprintf("%s Pod Security %q, which Namespace %s %s: %s", subject, level, r.Namespace, mode, violations.ForbiddenDetail()),
		Help:    cures(violations.ForbiddenReasons) + "; or use a Namespace whose level allows it",
	}}
}

// violations caps the policy's version at the release, which knows no later one.
func (c *cluster) violations(level psa.LevelVersion, pod *corev1.Pod) psapolicy.AggregateCheckResult {
	if newest := psa.MajorMinorVersion(1, int(c.Version.Minor)); newest.Older(level.Version) {
		level.Version = newest
	}
	return psapolicy.AggregateCheckResults(podSecurityChecks().EvaluatePod(level, &pod.ObjectMeta, &pod.Spec))
}

// keepsImages reports whether a Pod exists with the same images. The server lets such an update pass.
func (r *request) keepsImages(pod workload.Pod) bool {
	if r.live == nil {
		return false
	}
	running := workload.Pod{Part: workload.Part{Node: r.live.Tree()}}
	return slices.EqualFunc(pod.Containers(), running.Containers(), func(a, b workload.Part) bool {
		return a.Get("image").Str() == b.Get("image").Str()
	})
}

func (r *request) badPodSecurityLabels() []Objection {
	var objections []Objection
	for _, label := range r.Metadata.Get("labels").Fields() {
		// A value that is no string is a fault of another kind.
		if !strings.HasPrefix(label.Key, podSecurityPrefix) || label.Kind() != tree.String {
			continue
		}
		_, bad := psa.PolicyToEvaluate(map[string]string{label.Key: label.Text}, unlabelledPolicy())
		for _, fault := range bad {
			objections = append(objections, Objection{
				Plugin:  PodSecurity,
				Outcome: Refused,
				Path:    diag.At("metadata", "labels", label.Key),
				Message: fmt.Sprintf("Pod Security does not know %q as a value of the label %s", label.Text, label.Key),
				Help:    "the value " + fault.Detail,
			})
		}
	}
	return objections
}
