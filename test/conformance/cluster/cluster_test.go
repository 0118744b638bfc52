//go:build conformance

package cluster_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/knvet/knvet/test/conformance/cluster"
)

func TestOptionsTakeEffectAndTheServerStops(t *testing.T) {
	var config *rest.Config
	t.Run("running", func(t *testing.T) {
		server := cluster.Start(t, slices.Max(cluster.Releases(t)), cluster.Options{Admission: []string{"NamespaceLifecycle"}, RBAC: true})
		config = server.Config

		answer, err := server.Send(t.Context(), "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: absent}}", cluster.Mode{})
		require.NoError(t, err)
		require.NotNil(t, answer.Refusal)
		assert.EqualValues(t, http.StatusNotFound, answer.Refusal.Code)

		stranger := rest.CopyConfig(config)
		stranger.Impersonate.UserName = "stranger"
		listing := discovery.NewDiscoveryClientForConfigOrDie(stranger).RESTClient().Get().AbsPath("/api/v1/secrets")
		assert.ErrorContains(t, listing.Do(t.Context()).Error(), "forbidden")
	})
	require.NotNil(t, config)
	_, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion()
	assert.Error(t, err)
}
