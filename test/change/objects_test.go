// Package change tests --base and --only-new on checkouts that each test makes.
package change

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/diag"
)

type files = map[string]string

type finding struct {
	Rule, Severity, Message, File, Field string
	Line                                 int
	Resource                             diag.Resource
	Syncs, Clusters                      []string
}

type objectChange struct {
	Action   string
	Resource diag.Resource
	Sync     string
	Fields   []fieldChange
}

type fieldChange struct {
	Path     string
	Old, New any
}

type report struct {
	Findings []finding
	Changes  []objectChange
	Summary  diag.Summary
}

func vet(t *testing.T, args ...string) (r report) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := cli.Run(append([]string{"vet", "--output", "json", "--unknown-kinds", "ignore"}, args...), nil, &stdout, &stderr)
	require.Less(t, status, diag.ExitCannotRun, stderr.String())
	require.NoError(t, json.Unmarshal(stdout.Bytes(), &r))
	return r
}

// withoutUnlisted drops the warning on a file that a change takes out of a list and leaves on the disk.
func (r report) withoutUnlisted() report {
	r.Findings = slices.DeleteFunc(r.Findings, func(f finding) bool { return f.Rule == "unlisted-file" })
	return r
}

func stream(documents ...string) string { return strings.Join(documents, "---\n") }

func object(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n", apiVersion, kind, metadata, rest)
}

func configMap(name, rest string) string {
	return object("v1", "ConfigMap", name+", namespace: shop", rest)
}

func claim(annotations string) string {
	return object("v1", "PersistentVolumeClaim", "data, namespace: shop, annotations: {"+annotations+"}",
		"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
}

func job(annotations, image string) string {
	return object("batch/v1", "Job", "migrate, namespace: shop, annotations: {"+annotations+"}",
		"spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: '"+image+"'}]}}}")
}

func definition(plural, size string) string {
	return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", plural+".example.com", `spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: `+plural+`}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, `+size+`}}}}}`)
}

func widget(size int) string {
	return object("example.com/v1", "Widget", "blue, namespace: shop", fmt.Sprint("size: ", size))
}

func flux(name, path, spec string) string {
	return object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name+", namespace: flux-system",
		"spec: {interval: 1h, sourceRef: {kind: GitRepository, name: fleet}, path: "+path+", "+spec+"}")
}

func rootSync(name, annotations string) string {
	return object("configsync.gke.io/v1beta1", "RootSync", name+", namespace: config-management-system, annotations: {"+annotations+"}",
		"spec: {sourceFormat: unstructured, git: {repo: 'https://git.example.com/fleet', auth: none, dir: "+name+"}}")
}

func application(name, finalizers, policy string) string {
	return object("argoproj.io/v1alpha1", "Application", name+", namespace: argocd, finalizers: ["+finalizers+"]",
		"spec: {project: default, destination: {name: in-cluster, namespace: shop}, syncPolicy: {"+policy+"}, "+
			"source: {repoURL: 'https://git.example.com/fleet', path: "+name+"}}")
}

func applicationSet(generator, path, spec string) string {
	return object("argoproj.io/v1alpha1", "ApplicationSet", "apps, namespace: argocd", "spec: {"+spec+"generators: ["+generator+"], template: {metadata: {name: '{{app}}'}, "+
		"spec: {project: default, destination: {name: in-cluster, namespace: shop}, source: {repoURL: 'https://git.example.com/fleet', path: '"+path+"'}}}}")
}

func config(spec string) string {
	return object("fn.kpt.dev/v1alpha1", "Knvet", "knvet, annotations: {config.kubernetes.io/local-config: 'true'}", "spec: {"+spec+"}")
}

func with(base files, name, text string) files { return overlaid(base, files{name: text}) }
