package release

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var gvk = schema.FromAPIVersionAndKind

func TestLookup(t *testing.T) {
	for _, c := range []struct {
		apiVersion, kind, served string
	}{
		{"apps/v1", "Deployment", "24-"},
		{"apiregistration.k8s.io/v1", "APIService", "24-"},
		{"policy/v1beta1", "PodSecurityPolicy", "24-24"},
		{"autoscaling/v2beta2", "HorizontalPodAutoscaler", "24-25"},
		{"flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", "26-31"},
		{"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "30-"},
		{"admissionregistration.k8s.io/v1beta1", "ValidatingAdmissionPolicy", ""},
		{"storage.k8s.io/v1beta1", "CSINode", ""},
	} {
		var served Set
		for m := Oldest; m <= Newest; m++ {
			if _, found := m.Lookup(gvk(c.apiVersion, c.kind)); found {
				served = served.With(m)
			}
		}
		assert.Equal(t, c.served, served.String(), "%s %s", c.apiVersion, c.kind)
	}
}

func TestScopeAndGroupsOutliveTheirRelease(t *testing.T) {
	namespaced, known := Scope(schema.GroupKind{Group: "policy", Kind: "PodSecurityPolicy"})
	assert.Equal(t, []bool{false, true}, []bool{namespaced, known})
	namespaced, known = Scope(schema.GroupKind{Group: "extensions", Kind: "Ingress"})
	assert.Equal(t, []bool{true, true}, []bool{namespaced, known})
	_, known = Scope(schema.GroupKind{Group: "example.com", Kind: "Ingress"})
	assert.False(t, known)

	for group, want := range map[string]bool{
		"": true, "extensions": true, "apiextensions.k8s.io": true,
		"gateway.networking.k8s.io": false, "snapshot.storage.k8s.io": false, "metrics.k8s.io": false,
	} {
		assert.Equal(t, want, IsBuiltinGroup(group), group)
	}
}

func TestWhyNotServed(t *testing.T) {
	for _, c := range []struct {
		release                         Minor
		apiVersion, kind, message, help string
	}{
		{34, "extensions/v1beta1", "Ingress", "removed in Kubernetes 1.22", "use apiVersion networking.k8s.io/v1"},
		{24, "apps/v1beta2", "Deployment", "removed in Kubernetes 1.16", "use apiVersion apps/v1"},
		{24, "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "removed in Kubernetes 1.22", "apiextensions.k8s.io/v1"},
		{26, "autoscaling/v2beta2", "HorizontalPodAutoscaler", "removed in Kubernetes 1.26", "autoscaling/v2"},
		{27, "flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema", "removed in Kubernetes 1.26", "v1beta3"},
		{25, "policy/v1beta1", "PodSecurityPolicy", "removed in Kubernetes 1.25", "Pod Security Standards"},
		{29, "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "added in 1.30", "runs 1.30 or later"},
		{29, "admissionregistration.k8s.io/v1beta1", "ValidatingAdmissionPolicy", "off by default", "on Kubernetes 1.30 or later"},
		{24, "resource.k8s.io/v1beta1", "DeviceClass", "added in 1.32, off by default", "resource.k8s.io/v1 on Kubernetes 1.34"},
		{37, "apps/v1", "Deploymnet", "no kind Deploymnet", "did you mean Deployment?"},
		{37, "apps/v1", "deployment", "no kind deployment", "did you mean Deployment?"},
		{37, "v1", "deployment", "no kind deployment", "Deployment, in apiVersion apps/v1"},
		{37, "v1", "Deployment", "no Deployment in apiVersion v1", "use apiVersion apps/v1"},
		{37, "core/v1", "Event", "no Event in apiVersion core/v1", "use apiVersion v1"},
		{37, "apps/v1", "Endpoints", "no Endpoints in apiVersion apps/v1", "use apiVersion v1"},
		{37, "apps/v1", "Rollout", "no kind Rollout", "its CRD"},
	} {
		message, help := c.release.WhyNotServed(gvk(c.apiVersion, c.kind))
		assert.Contains(t, message, c.message)
		assert.Contains(t, help, c.help, message)
	}
}

func TestMisspelt(t *testing.T) {
	right, found := Misspelt(gvk("rbac/v1", "Role"))
	assert.True(t, found)
	assert.Equal(t, gvk("rbac.authorization.k8s.io/v1", "Role"), right)
	for _, other := range []schema.GroupVersionKind{gvk("serving.knative.dev/v1", "Service"), gvk("app/v1", "Widget"), gvk("apps/v1", "Role")} {
		_, found := Misspelt(other)
		assert.False(t, found, other)
	}
}

func TestDeprecation(t *testing.T) {
	beta := gvk("flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema")
	_, _, deprecated := Minor(28).Deprecation(beta)
	assert.False(t, deprecated)
	message, help, deprecated := Minor(29).Deprecation(beta)
	assert.True(t, deprecated)
	assert.Contains(t, message, "removed in 1.32")
	assert.Equal(t, "use apiVersion flowcontrol.apiserver.k8s.io/v1", help)

	message, help, _ = Minor(33).Deprecation(gvk("v1", "Endpoints"))
	assert.NotContains(t, message, "removed")
	assert.Contains(t, help, "EndpointSlice")
}

func TestFieldsFollowTheRelease(t *testing.T) {
	exists, works := History("core.v1.TopologySpreadConstraint", "matchLabelKeys")
	assert.Equal(t, []string{"25-", "27-"}, []string{exists.String(), works.String()})

	fields := Oldest.Fields("core.v1.Container")
	i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == "ports" })
	require.NotEqual(t, -1, i)
	assert.Equal(t, Field{Name: "ports", Type: "[]core.v1.ContainerPort", Keys: []string{"containerPort", "protocol"}}, fields[i])
}

func TestSetSpelling(t *testing.T) {
	set := Set(0).With(24).With(25).With(30).With(Newest)
	assert.Equal(t, set, parseSet(set.String()))
	assert.Equal(t, Minor(30), set.After(25).First())
}

func TestGatesDifferFromTheDefaults(t *testing.T) {
	settings, err := ParseGates([]string{"SidecarContainers=true", "ContainerStopSignals = true", "ContextualLogging=false"})
	require.NoError(t, err)
	for m, want := range map[Minor]Gates{27: "", 28: ",SidecarContainers=true", 29: "", 34: ",ContainerStopSignals=true"} {
		assert.Equal(t, Features{m, want}, m.With(settings))
	}
	all := Minor(34).With(GateSettings{"AllAlpha": true, "ContainerRestartRules": false}).Gates
	assert.True(t, all.TurnsOn("ContainerStopSignals"))
	assert.False(t, all.TurnsOn("ContainerRestartRules"))

	for entry, want := range map[string]string{"SidecarContainer=true": "did you mean SidecarContainers?", "Sauna=true": "no feature gate", "SidecarContainers": "NAME=true"} {
		_, err := ParseGates([]string{entry})
		assert.ErrorContains(t, err, want)
	}
}

func TestAPIsEnableWhatExists(t *testing.T) {
	claim := schema.GroupVersionKind{Group: "resource.k8s.io", Version: "v1beta2", Kind: "ResourceClaim"}
	for entry, want := range map[string]bool{
		"resource.k8s.io/v1beta2": true, "resource.k8s.io/v1beta2/resourceclaims=true": true, "api/beta": true,
		"resource.k8s.io/v1beta1": false, "resource.k8s.io/v1beta2/deviceclasses": false, "api/alpha": false, "example.com/v1": false,
	} {
		apis, err := ParseAPIs([]string{entry})
		require.NoError(t, err)
		_, served := Minor(33).Serves(claim, apis)
		assert.Equal(t, want, served, entry)
		_, served = Minor(32).Serves(claim, apis)
		assert.False(t, served, entry)
	}
	for _, entry := range []string{"resource.k8s.io", "resource.k8s.io/v1beta9", "apps/v1beta1", "batch/v1=false"} {
		_, err := ParseAPIs([]string{entry})
		assert.Error(t, err, entry)
	}
}
