package argocd

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/scan"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier/appliertest"
	"github.com/knvet/knvet/internal/resolve/follow"
)

func TestIgnoredFieldsLeadToPaths(t *testing.T) {
	root, _, err := tree.Parse([]byte("spec: {a/b: 1, items: [{image: x}, {image: y}]}"), tree.YAML11)
	require.NoError(t, err)
	paths := func(steps []string) string { return fmt.Sprint(expand(root, nil, steps)) }
	images := fmt.Sprint([]diag.Path{
		diag.At("spec", "items").Index(0).Key("image"), diag.At("spec", "items").Index(1).Key("image"),
	})
	assert.Equal(t, images, paths(jqSteps(".spec.items[]?.image")))
	assert.Equal(t, []string{"spec", "items", eachItem}, jqSteps(`.spec["items"][] | select(.image == "x")`))
	assert.Equal(t, []string{"spec", "a/b"}, pointerSteps("/spec/a~1b"))
	assert.Equal(t, fmt.Sprint([]diag.Path{diag.At("spec", "items").Index(1)}), paths(pointerSteps("/spec/items/1")))
}

func TestOnlyOlderReleasesReconcileBindingsServerSide(t *testing.T) {
	for text, want := range map[string]bool{
		"image: quay.io/argoproj/argocd:v2.14.1":                                             true,
		"image: quay.io/argoproj/argocd:v3.3.13":                                             false,
		"- https://raw.githubusercontent.com/argoproj/argo-cd/v3.4.4/manifests/install.yaml": true,
		"- github.com/argoproj/argo-cd//manifests/cluster-install?ref=v3.4.5":                false,
	} {
		versions := versionsShown(func(string) []scan.Passage { return []scan.Passage{{Text: text}} })
		require.Len(t, versions, 1, text)
		assert.Equal(t, want, reconcilesServerSide(versions[0]), text)
	}
}

func TestAHookIsKeptOnlyIfNoPolicyDeletesItAfterASuccess(t *testing.T) {
	for policy, want := range map[string]bool{
		"": true, "HookSucceeded": true, "HookFailed": false, "HookFailed,BeforeHookCreation": true, "Unknown": true,
	} {
		annotations := `argocd.argoproj.io/hook: Sync, argocd.argoproj.io/hook-delete-policy: "` + policy + `"`
		file := appliertest.ConfigMap("a.yaml", "name: a, annotations: {"+annotations+"}")
		assert.Equal(t, want, isRecreated(resolveFiles(t, follow.Declaration{}, file).Declared[0].Object), policy)
	}
}

func TestInclusionsExcludeAllOtherKindsOfTheirClusters(t *testing.T) {
	filter := resourceFilter{inclusions: bindText[[]filterEntry]("[{apiGroups: ['*.k8s.io'], clusters: ['https://a*']}]")}
	assert.False(t, filter.excludes(known.ClusterRole, "https://a.example.com"))
	assert.True(t, filter.excludes(known.ConfigMap, "https://a.example.com"))
	assert.False(t, filter.excludes(known.ConfigMap, "https://b.example.com"))
}
