//go:build conformance

// Package rbac_test applies objects to a real server as Config Sync's reconcilers would, and
// compares the refusals with what knvet says from a snapshot of that server.
package rbac_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/test/conformance/cluster"
)

const (
	version = "apiVersion: rbac.authorization.k8s.io/v1"
	manages = `{apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [get, list, watch, create, patch]}`
)

// holdings are the rules of each reconciler, by the namespace that it syncs.
var holdings = map[string]string{
	"none":     `{apiGroups: [""], resources: [configmaps], verbs: ["*"]}`,
	"reader":   manages + `, {apiGroups: [""], resources: [pods, pods/log, configmaps], verbs: [get, list, watch]}`,
	"named":    manages + `, {apiGroups: [""], resources: [secrets], resourceNames: [db], verbs: [get]}, {apiGroups: ["*"], resources: ["*/scale"], verbs: [update]}`,
	"core":     manages + `, {apiGroups: [""], resources: ["*"], verbs: ["*"]}`,
	"binder":   manages + `, {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles, roles], resourceNames: [cluster-admin, absent], verbs: [bind]}`,
	"escalate": manages + `, {apiGroups: [rbac.authorization.k8s.io], resources: [roles], resourceNames: [all], verbs: [escalate]}`,
	"all":      `{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}`,
}

// grants are the rules of the roles that each reconciler tries to write.
var grants = map[string]string{
	"empty":     ``,
	"get-pods":  `{apiGroups: [""], resources: [pods], verbs: [get]}`,
	"any-verb":  `{apiGroups: [""], resources: [pods], verbs: ["*"]}`,
	"logs":      `{apiGroups: [""], resources: [pods/log], verbs: [get]}`,
	"exec":      `{apiGroups: [""], resources: [pods/exec], verbs: [get]}`,
	"db":        `{apiGroups: [""], resources: [secrets], resourceNames: [db], verbs: [get]}`,
	"secrets":   `{apiGroups: [""], resources: [secrets], verbs: [get]}`,
	"scale":     `{apiGroups: [apps], resources: [deployments/scale], verbs: [update]}`,
	"reviews":   `{apiGroups: [authorization.k8s.io], resources: [selfsubjectaccessreviews], verbs: [create]}`,
	"two-rules": `{apiGroups: [""], resources: [pods], verbs: [list]}, {apiGroups: [apps], resources: [deployments], verbs: [get]}`,
	"all":       `{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}`,
}

func role(kind, namespace, name, rules string) string {
	return fmt.Sprintf("{%s, kind: %s, metadata: {name: %s, namespace: %q}, rules: [%s]}", version, kind, name, namespace, rules)
}

func binding(namespace, name, roleKind, role, subject string) string {
	return fmt.Sprintf("{%s, kind: RoleBinding, metadata: {name: %s, namespace: %q}, roleRef: {kind: %s, name: %s}, subjects: [%s]}", version, name, namespace, roleKind, role, subject)
}

func account(reconciler string) string {
	return "{kind: ServiceAccount, namespace: " + known.ControllerNamespace + ", name: " + reconciler + "}"
}

func TestKnvetAndTheServerRefuseTheSameGrants(t *testing.T) {
	const ann = "{kind: User, name: ann}"
	for _, minor := range cluster.Releases(t) {
		t.Run(minor.String(), func(t *testing.T) {
			server := cluster.Start(t, minor, cluster.Options{RBAC: true})
			server.Install(t, role("ClusterRole", "", "pod-reader", grants["get-pods"]))
			for namespace, rules := range holdings {
				reconciler := "ns-reconciler-" + namespace
				server.Install(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}", role("Role", namespace, "sync", rules),
					binding(namespace, "sync", "Role", "sync", account(reconciler)), role("Role", namespace, "live", grants["secrets"]))
				manifests := []string{
					"{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: " + namespace + "}}",
					binding(namespace, "to-live", "Role", "live", ann), binding(namespace, "to-absent", "Role", "absent", ann),
					binding(namespace, "to-held", "Role", "sync", ann), binding(namespace, "to-reader", "ClusterRole", "pod-reader", ann),
					binding(namespace, "to-admin", "ClusterRole", "cluster-admin", ann),
				}
				for name, rules := range grants {
					manifests = append(manifests, role("Role", namespace, name, rules))
				}
				t.Run(namespace, func(t *testing.T) {
					compare(t, server, reconciler, manifests, "--applier", "config-sync", "--namespace", namespace, "--sync-name", "repo-sync")
				})
			}
		})
	}
}

func TestKnvetAndTheServerRefuseTheSameClashesAndAbsences(t *testing.T) {
	service := func(name, spec string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: " + name + ", namespace: default}, spec: " + spec + "}"
	}
	class := func(name, isDefault string) string {
		return "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: " + name + "}, value: 1, globalDefault: " + isDefault + "}"
	}
	pod := func(name, field string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: " + name + ", namespace: default}, spec: {containers: [{name: a, image: a}], " + field + "}}"
	}
	for _, minor := range cluster.Releases(t) {
		t.Run(minor.String(), func(t *testing.T) {
			server := cluster.Start(t, minor, cluster.Options{Admission: []string{"Priority", "ServiceAccount", "NamespaceLifecycle"}})
			holder := service("holder", "{type: NodePort, clusterIP: 10.96.0.9, ports: [{port: 53, nodePort: 30053}]}")
			server.Install(t, holder, class("normal", "true"), "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}")
			compare(t, server, "", []string{
				holder,
				service("same-port", "{type: NodePort, ports: [{port: 53, protocol: UDP, nodePort: 30053}]}"),
				service("same-address", "{clusterIP: 10.96.0.9, ports: [{port: 80}]}"),
				service("two-protocols", "{type: NodePort, ports: [{name: a, port: 53, nodePort: 30054}, {name: b, port: 53, protocol: UDP, nodePort: 30054}]}"),
				class("second", "true"), class("other", "false"),
				pod("no-account", "serviceAccountName: absent"), pod("no-class", "priorityClassName: absent"),
				pod("live-class", "priorityClassName: normal"), pod("system-class", "priorityClassName: system-node-critical"),
				"{apiVersion: v1, kind: ConfigMap, metadata: {name: no-namespace, namespace: absent}}",
				"{apiVersion: example.com/v1, kind: Widget, metadata: {name: no-kind, namespace: default}}",
			}, "--applier", "server")
		})
	}
}

// compare applies each manifest as a reconciler or, for "", as the administrator.
func compare(t *testing.T, server *cluster.Cluster, reconciler string, manifests []string, flags ...string) {
	t.Helper()
	predicted := predict(t, server, manifests, flags)
	mode := cluster.Mode{}
	if reconciler != "" {
		mode = cluster.Mode{DryRun: true, As: "system:serviceaccount:" + known.ControllerNamespace + ":" + reconciler}
	}
	refusals := 0
	for _, manifest := range manifests {
		var object struct {
			Kind     string
			Metadata struct{ Name string }
		}
		require.NoError(t, yaml.Unmarshal([]byte(manifest), &object))
		// Findings on one kind that the reconciler may not touch are counted as one.
		message := cmp.Or(predicted[object.Kind+"/"+object.Metadata.Name], predicted[object.Kind])
		// The authorizer and the plugins learn of an object a moment after it is stored.
		assert.EventuallyWithT(t, func(attempt *assert.CollectT) {
			answer, err := server.Send(t.Context(), manifest, mode)
			require.NoError(attempt, err)
			assert.Equal(attempt, answer.Refusal != nil, message != "", "%s\nthe server: %v\nknvet: %s", manifest, answer.Refusal, message)
		}, 10*time.Second, 20*time.Millisecond)
		refusals += min(len(message), 1)
	}
	t.Logf("%d objects, %d refused", len(manifests), refusals)
}

// predict returns knvet's errors by KIND/NAME, and those of forbidden-kind by KIND.
func predict(t *testing.T, server *cluster.Cluster, manifests, flags []string) map[string]string {
	t.Helper()
	dir, live := t.TempDir(), filepath.Join(t.TempDir(), "live.yaml")
	// The comment keeps Config Sync from reading flow style as JSON.
	require.NoError(t, os.WriteFile(filepath.Join(dir, "app.yaml"), []byte("--- # flow\n"+strings.Join(manifests, "\n--- # flow\n")), 0o600))
	knvet := func(args ...string) []byte {
		output, err := exec.CommandContext(t.Context(), cluster.Built(t, "knvet"), append(append(args, flags...), dir)...).Output()
		require.NoError(t, err, args)
		return output
	}
	require.NoError(t, os.WriteFile(live, knvet("snapshot", "--kubeconfig", server.Kubeconfig), 0o600))
	var report struct {
		Findings []struct {
			Rule, Message string
			Severity      diag.Severity
			Resource      diag.Resource
		}
	}
	require.NoError(t, json.Unmarshal(knvet("vet", "--output", "json", "--fail-on", "never", "--live", live), &report))
	errors := map[string]string{}
	for _, f := range report.Findings {
		// The server stores a reference to nothing.
		if f.Rule == "missing-reference" {
			continue
		}
		assert.Equal(t, diag.Error, f.Severity, f.Message)
		if f.Rule == "forbidden-kind" {
			errors[f.Resource.Kind] = f.Message
		} else {
			errors[f.Resource.Kind+"/"+f.Resource.Name] = f.Message
		}
	}
	return errors
}
