package gke

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/workload"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// Refusal is something that Autopilot does not allow, unless an allowlist says so.
type Refusal struct {
	Path diag.Path
	// What completes "Autopilot refuses ...".
	What, Help string
}

// firstWithMaskedProc is the first release on which Autopilot refuses procMount: Unmasked.
const firstWithMaskedProc release.Minor = 33

// Google's pages disagree on NET_RAW and on ephemeral volumes, so both pass.
var (
	allowedCapabilities = []string{
		"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "NET_RAW",
		"SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT", "SYS_PTRACE",
	}
	allowedVolumes = []string{
		"configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "gcePersistentDisk", "image", "nfs", "persistentVolumeClaim", "projected", "secret",
	}
	safeSysctls = []string{
		"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.ip_local_reserved_ports", "net.ipv4.ip_unprivileged_port_start",
		"net.ipv4.ping_group_range", "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes",
		"net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_notsent_lowat", "net.ipv4.tcp_rmem", "net.ipv4.tcp_slow_start_after_idle",
		"net.ipv4.tcp_syncookies", "net.ipv4.tcp_wmem",
	}
	// protectedResources may not be intercepted.
	protectedResources = []string{"nodes", "persistentvolumes", "certificatesigningrequests", "tokenreviews"}
)

type refusals []Refusal

func (r *refusals) add(at manifest.Field, what, help string) {
	*r = append(*r, Refusal{at.Path, what, help})
}

// AutopilotRefusals returns what Autopilot has against an object.
func AutopilotRefusals(o Object, minor release.Minor) []Refusal {
	var r refusals
	switch kind := o.GroupKind(); {
	case kind == known.Service:
		if ips := rootOf(o).Child("spec", "externalIPs"); len(ips.Items()) > 0 {
			r.add(ips, "a Service with externalIPs", "use a Service of type LoadBalancer, with a reserved address if it must be fixed")
		}
	case kind.Group == "admissionregistration.k8s.io":
		r.ofAdmissionRules(rootOf(o))
	case workload.Possible(kind) && kind != schema.GroupKind{Kind: "PodTemplate"}:
		pods := workload.Pods(kind, o.Tree())
		if len(pods) > 0 && o.Namespace == "kube-system" {
			r = append(r, Refusal{diag.AtNamespace, "a workload in kube-system, which GKE manages", "run it in a namespace of your own"})
		}
		for _, pod := range pods {
			r.ofPod(pod)
			for _, container := range pod.Containers() {
				r.ofContainer(container, minor)
			}
		}
	}
	return r
}

func rootOf(o Object) manifest.Field { return manifest.Field{Node: o.Tree()} }

const deleteField = "delete this field"

func (r *refusals) ofPod(pod workload.Pod) {
	spec := pod.Child("spec")
	for _, key := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		if spec.Get(key).Bool() {
			r.add(spec.Child(key), "a Pod with "+key, deleteField)
		}
	}
	r.ofHostProcess(spec)
	for sysctl := range spec.Each("securityContext", "sysctls") {
		if name := sysctl.Get("name").Str(); name != "" && !slices.Contains(safeSysctls, strings.ReplaceAll(name, "/", ".")) {
			r.add(sysctl.Child("name"), "the unsafe sysctl "+name+" on newer clusters", "delete this entry")
		}
	}
	for volume := range spec.Each("volumes") {
		for _, source := range volume.Fields() {
			switch {
			case source.Kind() != tree.Map || slices.Contains(allowedVolumes, source.Key):
			case source.Key != "hostPath":
				r.add(volume.Child(source.Key), "a volume of type "+source.Key,
					"mount it through a CSI driver and a PersistentVolumeClaim")
			case !readsOnlyLogs(pod, volume):
				r.add(volume.Child(source.Key), "a hostPath volume, unless it is under /var/log and mounted "+
					"read-only", "use an emptyDir or a PersistentVolumeClaim, or set readOnly on each mount of the logs")
			}
		}
	}
}

func readsOnlyLogs(pod workload.Pod, volume manifest.Field) bool {
	if !strings.HasPrefix(path.Clean(volume.Get("hostPath", "path").Str())+"/", "/var/log/") {
		return false
	}
	for _, container := range pod.Containers() {
		for mount := range container.Each("volumeMounts") {
			if mount.Get("name").Str() == volume.Get("name").Str() && !mount.Get("readOnly").Bool() {
				return false
			}
		}
	}
	return true
}

func (r *refusals) ofHostProcess(holder manifest.Field) {
	if hostProcess := holder.Child("securityContext", "windowsOptions", "hostProcess"); hostProcess.Bool() {
		r.add(hostProcess, "a HostProcess container", deleteField)
	}
}

func (r *refusals) ofContainer(container manifest.Field, minor release.Minor) {
	context := container.Child("securityContext")
	if privileged := context.Child("privileged"); privileged.Bool() {
		r.add(privileged, "a privileged container", deleteField)
	}
	r.ofHostProcess(container)
	if mount := context.Child("procMount"); mount.Str() == "Unmasked" && minor >= firstWithMaskedProc {
		r.add(mount, "procMount: Unmasked", deleteField)
	}
	for capability := range context.Each("capabilities", "add") {
		switch name := strings.TrimPrefix(strings.ToUpper(capability.Str()), "CAP_"); {
		case name == "NET_ADMIN":
			r.add(capability, "the capability NET_ADMIN", "delete it, or give the cluster the workload policy allow-net-admin")
		case name != "" && !slices.Contains(allowedCapabilities, name):
			r.add(capability, "the capability "+name, "delete it")
		}
	}
	for port := range container.Each("ports") {
		if hostPort := port.Child("hostPort"); hostPort.Int() != 0 {
			r.add(hostPort, fmt.Sprint("the fixed hostPort ", hostPort.Int()), "delete this field, and reach the Pod through a Service")
		}
	}
}

func (r *refusals) ofAdmissionRules(root manifest.Field) {
	rules := slices.Collect(root.Each("spec", "matchConstraints", "resourceRules"))
	for webhook := range root.Each("webhooks") {
		rules = slices.AppendSeq(rules, webhook.Each("rules"))
	}
	for _, rule := range rules {
		for resource := range rule.Each("resources") {
			if name, _, _ := strings.Cut(resource.Str(), "/"); slices.Contains(protectedResources, name) && namesBuiltinGroup(rule) {
				r.add(resource, "a webhook or admission policy on "+name, "take that resource out of the rule")
			}
		}
	}
}

// namesBuiltinGroup tells Kubernetes' own nodes from those of a storage operator.
func namesBuiltinGroup(rule manifest.Field) bool {
	return slices.ContainsFunc(rule.Get("apiGroups").Items(), func(group tree.Node) bool { return group.Text == "*" || release.IsBuiltinGroup(group.Text) })
}
