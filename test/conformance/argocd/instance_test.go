//go:build conformance

package argocd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/test/conformance/cluster"
)

const (
	argoVersion                 = "3.4.3"
	serverRelease release.Minor = 34
	// crdsVariable is set only for the run inside the network namespace, and names the directory of Argo CD's CRDs.
	crdsVariable = "KNVET_CONFORMANCE_ARGOCD_CRDS"
	patience     = 5 * time.Minute
)

func programs(t *testing.T) string {
	return cluster.Conda(t, "argocd", "argocd-cli="+argoVersion, "redis-server", "kustomize", "kubernetes-helm=3")
}

// isolate runs the test again in a network namespace that has only loopback, since the application
// controller listens on every address. It returns true in that second run.
func isolate(t *testing.T) bool {
	if os.Getenv(crdsVariable) != "" {
		interfaces, err := net.Interfaces()
		require.NoError(t, err)
		isOther := func(i net.Interface) bool { return i.Flags&net.FlagLoopback == 0 }
		require.False(t, slices.ContainsFunc(interfaces, isOther), "the network namespace has more than loopback")
		require.NoError(t, exec.CommandContext(t.Context(), "ip", "link", "set", "lo", "up").Run())
		return true
	}
	programs(t)
	cluster.Prepare(t, serverRelease)
	download := exec.CommandContext(t.Context(), "go", "mod", "download", "-json",
		"github.com/argoproj/argo-cd/v3@v"+argoVersion)
	download.Dir = t.TempDir()
	output, err := download.Output()
	require.NoError(t, err, "%s", output)
	var module struct{ Dir string }
	require.NoError(t, json.Unmarshal(output, &module))

	command := exec.CommandContext(t.Context(), "unshare", "--user", "--map-root-user", "--net",
		os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), crdsVariable+"="+filepath.Join(module.Dir, "manifests", "crds"))
	command.Stdout, command.Stderr = t.Output(), t.Output()
	require.NoError(t, command.Run())
	return false
}

// instance is Argo CD's repo server and two controllers, on an API server that is also their only destination.
type instance struct {
	*cluster.Cluster
	apps, sets dynamic.ResourceInterface
	// exited has a function for each program, which gives the end of its log once it has exited.
	exited []func() string
}

// No workload runs, so each object counts as healthy, and each hook as done.
const ownObjects = `{apiVersion: v1, kind: Namespace, metadata: {name: argocd}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
data:
  resource.customizations: |
    "*": {health.lua: "return {status = 'Healthy'}"}
---
apiVersion: v1
kind: Secret
metadata: {name: argocd-secret, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
stringData: {server.secretkey: unused}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default, namespace: argocd}
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]`

func start(t *testing.T) *instance {
	// No garbage collector runs, so a hook that is deleted must not wait for one.
	options := cluster.Options{Flags: []string{"--enable-garbage-collector=false"}}
	argo := &instance{Cluster: cluster.Start(t, serverRelease, options)}
	crds, err := filepath.Glob(filepath.Join(os.Getenv(crdsVariable), "*-crd.yaml"))
	require.NoError(t, err)
	for _, path := range crds {
		crd, err := os.ReadFile(path)
		require.NoError(t, err)
		argo.Install(t, string(crd))
	}
	argo.Install(t, strings.Split(ownObjects, "\n---\n")...)
	client, err := dynamic.NewForConfig(argo.Config)
	require.NoError(t, err)
	version := schema.GroupVersion{Group: "argoproj.io", Version: "v1alpha1"}
	argo.apps = client.Resource(version.WithResource("applications")).Namespace("argocd")
	argo.sets = client.Resource(version.WithResource("applicationsets")).Namespace("argocd")

	bin, home := programs(t), t.TempDir()
	for name, value := range map[string]string{
		"PATH": bin + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME": home, "TMPDIR": home,
		"ARGOCD_FAKE_IN_CLUSTER": "true", "ARGOCD_GPG_ENABLED": "false", "ARGOCD_SYNC_WAVE_DELAY": "1",
		"ARGOCD_ASK_PASS_SOCK": filepath.Join(home, "ask"), "ARGOCD_PLUGINSOCKFILEPATH": home,
	} {
		t.Setenv(name, value)
	}
	run := func(program, role, flags string) {
		t.Setenv("ARGOCD_BINARY_NAME", role)
		argo.exited = append(argo.exited, argo.StartController(t, filepath.Join(bin, program), strings.Fields(flags)...))
	}
	run("redis-server", "", "--bind 127.0.0.1")
	run("argocd", "argocd-repo-server", "--address 127.0.0.1 --metrics-address 127.0.0.1 --redis 127.0.0.1:6379 "+
		"--disable-tls")
	require.NoError(t, argo.await(t.Context(), func(context.Context) (bool, error) {
		connection, err := net.Dial("tcp", "127.0.0.1:8081")
		return err == nil && connection.Close() == nil, nil
	}))
	run("argocd", "argocd-application-controller", "--namespace argocd --redis 127.0.0.1:6379 --app-resync 0 "+
		"--repo-server 127.0.0.1:8081 --repo-server-plaintext --repo-error-grace-period-seconds 0")
	run("argocd", "argocd-applicationset-controller", "--namespace argocd --enable-scm-providers=false "+
		"--argocd-repo-server 127.0.0.1:8081 --repo-server-plaintext "+
		"--metrics-addr 127.0.0.1:8090 --probe-addr 127.0.0.1:8091 --webhook-addr 127.0.0.1:8092")
	return argo
}

func (argo *instance) await(ctx context.Context, done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 300*time.Millisecond, patience, true,
		func(ctx context.Context) (bool, error) {
			for _, exited := range argo.exited {
				if log := exited(); log != "" {
					return false, errors.New("a program exited: " + log)
				}
			}
			return done(ctx)
		})
}

// state is what is read of an Application or an ApplicationSet.
type state struct {
	Metadata  metav1.ObjectMeta
	Operation map[string]any
	Spec      struct {
		SyncPolicy struct {
			SyncOptions []string `json:"syncOptions"`
		} `json:"syncPolicy"`
	}
	Status struct {
		Conditions     []struct{ Type, Status, Message string }
		OperationState struct{ Phase, Message string } `json:"operationState"`
	}
}

// problem returns the message of a condition that keeps it from being synced, or "".
func (s state) problem() string {
	for _, c := range s.Status.Conditions {
		if c.Type == "InvalidSpecError" || c.Type == "ComparisonError" || (c.Type == "ErrorOccurred" && c.Status == "True") {
			return c.Type + ": " + c.Message
		}
	}
	return ""
}

// change patches an object, and waits until it has settled.
func (argo *instance) change(
	ctx context.Context, client dynamic.ResourceInterface, name string, patch any, settled func(state) bool,
) (now state, err error) {
	data, err := json.Marshal(patch)
	if err != nil {
		return now, err
	}
	if _, err := client.Patch(ctx, name, types.MergePatchType, data, metav1.PatchOptions{}); err != nil {
		return now, err
	}
	err = argo.await(ctx, func(ctx context.Context) (bool, error) {
		found, err := client.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		data, err := found.MarshalJSON()
		now = state{}
		err = errors.Join(err, json.Unmarshal(data, &now))
		return err == nil && settled(now), err
	})
	return now, err
}

type object = map[string]any

func (argo *instance) refresh(ctx context.Context, name string) (state, error) {
	const key = "argocd.argoproj.io/refresh"
	patch := object{"metadata": object{"annotations": object{key: "hard"}}}
	return argo.change(ctx, argo.apps, name, patch, func(s state) bool { return s.Metadata.Annotations[key] == "" })
}

// sync returns why an Application fails, or "" if it is synced and can then be compared.
func (argo *instance) sync(ctx context.Context, name string) (failure string, err error) {
	app, err := argo.refresh(ctx, name)
	if err != nil || app.problem() != "" {
		return app.problem(), err
	}
	patch := object{
		"status":    object{"operationState": nil},
		"operation": object{"sync": object{"syncOptions": app.Spec.SyncPolicy.SyncOptions}},
	}
	app, err = argo.change(ctx, argo.apps, name, patch, func(s state) bool {
		return s.Operation == nil && s.Status.OperationState.Phase != ""
	})
	if result := app.Status.OperationState; err != nil || result.Phase != "Succeeded" {
		return result.Phase + ": " + result.Message, err
	}
	app, err = argo.refresh(ctx, name)
	return app.problem(), err
}

// generate returns the Applications of a set, or why it fails.
func (argo *instance) generate(ctx context.Context, name string) (apps []string, failure string, err error) {
	set, err := argo.change(ctx, argo.sets, name, object{}, func(s state) bool { return len(s.Status.Conditions) > 0 })
	if err != nil || set.problem() != "" {
		return nil, set.problem(), err
	}
	list, err := argo.apps.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, "", err
	}
	for _, app := range list.Items {
		if owner := metav1.GetControllerOf(&app); owner != nil && owner.Name == name {
			apps = append(apps, app.GetName())
		}
	}
	return apps, "", nil
}

// deploy creates an Application or an ApplicationSet, and returns the Applications that result, or why it fails.
func (argo *instance) deploy(ctx context.Context, name, manifest string) (apps []string, failure string, err error) {
	if _, unreadable := yaml.YAMLToJSON([]byte(manifest)); unreadable != nil {
		return nil, "kubectl cannot read it: " + unreadable.Error(), nil
	}
	answer, err := argo.Send(ctx, manifest, cluster.Mode{ClientSide: true})
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("creating %s: %w", name, err)
	case answer.Refusal != nil:
		return nil, "refused: " + answer.Refusal.Message, nil
	case answer.Object["kind"] == "ApplicationSet":
		return argo.generate(ctx, name)
	default:
		return []string{name}, "", nil
	}
}
