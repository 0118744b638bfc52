//go:build conformance

package flux

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/knvet/knvet/test/conformance/updates"
)

// step is a repository at one stage of a change.
func step(t *testing.T, name, spec string, stage updates.Stage) *repository {
	r := &repository{name: name, spec: spec, files: map[string]string{}}
	documents := map[string]string{"apps/app.yaml": updates.Manifests(stage, "NAMESPACE")[name], "crds/widgets.yaml": updates.Widgets(stage)}
	if stage == updates.Before {
		documents["apps/leaves.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: leaves, namespace: NAMESPACE}}"
		documents["apps/kept.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, namespace: NAMESPACE, labels: {kustomize.toolkit.fluxcd.io/prune: disabled}}}"
	}
	for path, document := range documents {
		asJSON, err := yaml.YAMLToJSON([]byte(document))
		require.NoError(t, err)
		block, err := yaml.JSONToYAML(asJSON)
		require.NoError(t, err)
		r.files[path] = string(block)
	}
	return r
}

// Flux applies a commit and then a change of it.
// From Git alone, --base must tell whether that fails, and what it deletes.
func TestVerdictsOnChangedKustomizationsAgree(t *testing.T) {
	type change struct{ name, spec string }
	var changes []change
	for name := range updates.Manifests(updates.Before, "") {
		if name != updates.NeedsBoundClaim {
			changes = append(changes, change{name, ""})
		}
	}
	for _, name := range []string{"selector", "job-image", "sealed", "role", "widget-zone", "bad-value"} {
		changes = append(changes, change{name, "force: true\n"})
	}
	c := startFlux(t)
	c.Install(t, updates.Widgets(updates.Before))
	runEach(t, len(changes), func(t *testing.T, i int) {
		before := step(t, changes[i].name, changes[i].spec, updates.Before)
		require.Empty(t, c.push(t, before, namespaceOf(i)).failure, before.name)
	})
	c.Install(t, updates.Widgets(updates.After))
	var verdicts tally
	runEach(t, len(changes), func(t *testing.T, i int) {
		after := step(t, changes[i].name, changes[i].spec, updates.After)
		gone := c.watchDeletions(t, "configmaps", namespaceOf(i))
		o := c.push(t, after, namespaceOf(i), "--base=main")
		verdicts.compare(t, after, o)
		if o.failure == "" {
			assert.Equal(t, gone(), o.deleted("ConfigMap"), after.name)
		}
	})
	verdicts.log(t)
}

// watchDeletions returns a function that names the objects of a core kind which have since been deleted or made anew.
func (c *installation) watchDeletions(t *testing.T, resource, namespace string) func() []string {
	namesByUID := func() map[types.UID]string {
		objects := c.client.Resource(corev1.SchemeGroupVersion.WithResource(resource)).Namespace(namespace)
		list, err := objects.List(t.Context(), metav1.ListOptions{})
		require.NoError(t, err)
		names := map[types.UID]string{}
		for _, object := range list.Items {
			if object.GetDeletionTimestamp() == nil {
				names[object.GetUID()] = object.GetName()
			}
		}
		return names
	}
	before := namesByUID()
	return func() (gone []string) {
		after := namesByUID()
		for uid, name := range before {
			if after[uid] == "" {
				gone = append(gone, name)
			}
		}
		slices.Sort(gone)
		return gone
	}
}
