package kyverno

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1defaults "k8s.io/kubernetes/pkg/apis/core/v1"
	psa "k8s.io/pod-security-admission/api"
	psapolicy "k8s.io/pod-security-admission/policy"

	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/check/admission/podsecurity"
	"github.com/knvet/knvet/internal/check/workload"
)

// podSecurity is a rule that holds Pods to one of the Pod Security Standards.
type podSecurity struct {
	Level   psa.Level   `json:"level"`
	Version string      `json:"version"`
	Exclude []exclusion `json:"exclude"`
}

// controlNames gives Kyverno's name for each of Pod Security's checks.
var controlNames = map[psapolicy.CheckID]string{
	"allowPrivilegeEscalation":  "Privilege Escalation",
	"appArmorProfile":           "AppArmor",
	"capabilities_baseline":     "Capabilities",
	"capabilities_restricted":   "Capabilities",
	"hostNamespaces":            "Host Namespaces",
	"hostPathVolumes":           "HostPath Volumes",
	"hostPorts":                 "Host Ports",
	"privileged":                "Privileged Containers",
	"procMount":                 "/proc Mount Type",
	"procMount_restricted":      "/proc Mount Type",
	"restrictedVolumes":         "Volume Types",
	"runAsNonRoot":              "Running as Non-root",
	"runAsUser":                 "Running as Non-root user",
	"seLinuxOptions":            "SELinux",
	"seccompProfile_baseline":   "Seccomp",
	"seccompProfile_restricted": "Seccomp",
	"sysctls":                   "Sysctls",
	"windowsHostProcess":        "HostProcess",
}

func (r *rule) checkPodSecurity(e *evaluation) verdict {
	wanted := r.Validate.PodSecurity
	version, err := psa.ParseVersion(cmp.Or(wanted.Version, "latest"))
	pods := workload.Pods(e.GVK.GroupKind(), e.Tree())
	if err != nil || len(pods) == 0 || wanted.Level == psa.LevelPrivileged {
		return skipped
	}
	level := psa.LevelVersion{Level: wanted.Level, Version: version}
	_, allowed := e.exemption(r)
	results := violations(level, pods[0], slices.Concat(wanted.Exclude, allowed))
	if results.Allowed {
		return verdict{}
	}
	v := verdict{status: pattern.Fail}
	v.message = fmt.Sprintf("it violates Pod Security %q: %s", level, results.ForbiddenDetail())
	v.path, v.cure = podsecurity.Explain(pods[0], results)
	return v
}

func violations(level psa.LevelVersion, template workload.Pod, exclusions []exclusion) psapolicy.AggregateCheckResult {
	var results []psapolicy.CheckResult
	for _, check := range psapolicy.DefaultChecks() {
		if check.Level == psa.LevelRestricted && level.Level != psa.LevelRestricted {
			continue
		}
		run := check.Versions[0].CheckPod
		for _, newer := range check.Versions[1:] {
			if !level.Older(newer.MinimumVersion) {
				run = newer.CheckPod
			}
		}
		content := plugin.Content{"metadata": template.Get("metadata").Plain(), "spec": template.Get("spec").Plain()}
		for _, x := range exclusions {
			if x.ControlName == controlNames[check.ID] {
				x.removeFrom(content)
			}
		}
		// A Pod that does not decode is refused for that.
		var pod corev1.Pod
		if runtime.DefaultUnstructuredConverter.FromUnstructured(content, &pod) == nil {
			corev1defaults.SetObjectDefaults_Pod(&pod)
			results = append(results, run(&pod.ObjectMeta, &pod.Spec))
		}
	}
	return psapolicy.AggregateCheckResults(results)
}
