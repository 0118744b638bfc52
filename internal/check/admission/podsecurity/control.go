package podsecurity

import (
	"slices"
	"strconv"
	"strings"

	psapolicy "k8s.io/pod-security-admission/policy"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

// control adds to one of Pod Security's checks what the library leaves out: the field and how to fix it.
type control struct {
	// reason starts the library's own name for a violation.
	reason string
	// fields are where to look, in a container or else in the Pod's spec.
	fields []string
	hint   string
}

func controlFor(reason string) control {
	for _, c := range []control{
		{"allowPrivilegeEscalation", []string{"securityContext.allowPrivilegeEscalation"}, "set allowPrivilegeEscalation: false in each container's securityContext"},
		{"forbidden AppArmor", []string{"securityContext.appArmorProfile"}, "use the RuntimeDefault or a Localhost AppArmor profile"},
		{"non-default capabilities", []string{"securityContext.capabilities.add"}, "take those capabilities out of capabilities.add"},
		{"unrestricted capabilities", []string{"securityContext.capabilities"}, "set capabilities.drop: [ALL] and add none but NET_BIND_SERVICE"},
		{"host namespaces", []string{"hostNetwork", "hostPID", "hostIPC"}, "delete hostNetwork, hostPID and hostIPC"},
		{"hostPath", nil, "replace the hostPath volumes"},
		{"hostPort", []string{"ports"}, "delete hostPort and expose the port by a Service"},
		{"probe or lifecycle host", []string{"livenessProbe.httpGet.host", "livenessProbe.tcpSocket.host", "readinessProbe.httpGet.host",
			"readinessProbe.tcpSocket.host", "startupProbe.httpGet.host", "startupProbe.tcpSocket.host", "lifecycle"}, "delete host from probes and lifecycle hooks"},
		{"privileged", []string{"securityContext.privileged"}, "delete privileged: true"},
		{"procMount", []string{"securityContext.procMount"}, "delete procMount"},
		{"restricted volume types", nil, "mount such storage through a PersistentVolumeClaim"},
		{"runAsNonRoot", []string{"securityContext.runAsNonRoot"}, "set runAsNonRoot: true"},
		{"runAsUser", []string{"securityContext.runAsUser"}, "run as a user other than 0"},
		{"seLinuxOptions", []string{"securityContext.seLinuxOptions"}, "delete those seLinuxOptions"},
		{"seccompProfile", []string{"securityContext.seccompProfile"}, "set seccompProfile.type: RuntimeDefault"},
		{"forbidden sysctls", []string{"securityContext.sysctls"}, "delete those sysctls"},
		{"hostProcess", []string{"securityContext.windowsOptions.hostProcess"}, "delete hostProcess: true"},
	} {
		if strings.HasPrefix(reason, c.reason) {
			return c
		}
	}
	return control{reason: reason, hint: "fix " + reason}
}

// Explain returns the field of a Pod's first violation, and how to fix them all.
func Explain(pod workload.Pod, violations psapolicy.AggregateCheckResult) (diag.Path, string) {
	return locate(pod, violations.ForbiddenReasons[0], violations.ForbiddenDetails[0]), hints(violations.ForbiddenReasons)
}

func hints(reasons []string) string {
	texts := make([]string, len(reasons))
	for i, reason := range reasons {
		texts[i] = controlFor(reason).hint
	}
	return strings.Join(texts, ", ")
}

// locate finds a violation's field by the container or volume that its detail names first.
func locate(pod workload.Pod, reason, detail string) diag.Path {
	place := pod.Child("spec")
	subject, _, _ := strings.Cut(detail, " ")
	var candidates []manifest.Field
	switch strings.TrimSuffix(subject, "s") {
	case "container":
		candidates = pod.Containers()
	case "volume":
		candidates = slices.Collect(pod.Each("spec", "volumes"))
	}
	for _, candidate := range candidates {
		if strings.HasPrefix(detail, subject+" "+strconv.Quote(candidate.Get("name").Str())) {
			place = candidate
		}
	}
	fields := controlFor(reason).fields
	for _, field := range fields {
		if written := place.Child(strings.Split(field, ".")...); written.IsSet() && written.Text != "false" {
			return written.Path
		}
	}
	if len(fields) > 0 {
		return place.Path.Key(strings.Split(fields[0], ".")...)
	}
	return place.Path
}
