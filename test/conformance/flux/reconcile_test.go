//go:build conformance

package flux

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"

	"github.com/knvet/knvet/internal/kube/known"
)

var (
	sources = schema.GroupVersion{Group: known.FluxSourceGroup, Version: "v1"}

	gitRepositories  = sources.WithResource("gitrepositories")
	helmRepositories = sources.WithResource("helmrepositories")
	ociRepositories  = sources.WithResource("ocirepositories")
	helmCharts       = sources.WithResource("helmcharts")
	kustomizations   = known.FluxKustomization.WithVersion("v1").GroupVersion().WithResource("kustomizations")
	helmReleases     = known.HelmRelease.WithVersion("v2").GroupVersion().WithResource("helmreleases")
)

// passing matches what a controller says while another has yet to act, or between two steps of its own.
var passing = regexp.MustCompile(`does not have an artifact|has not been reconciled|artifact not found|` +
	`in progress|building artifact|Helm uninstall succeeded|not ready: *$`)

// failure reconciles the Flux objects of a namespace, each after those that it needs.
// It returns why the first of them is not ready, or "" if all are.
func (c *installation) failure(t *testing.T, namespace string) (why string) {
	// Some faults, such as a name that is too long for a label, leave an object in progress for ever.
	for range 6 {
		why = c.reconcileAll(t, namespace)
		if !passing.MatchString(why) {
			break
		}
	}
	return why
}

func (c *installation) reconcileAll(t *testing.T, namespace string) string {
	for _, kind := range []schema.GroupVersionResource{gitRepositories, kustomizations} {
		// A controller may not see its source's new artifact at once, so each is asked twice.
		c.reconcile(t, kind, namespace)
		if why := c.reconcile(t, kind, namespace); why != "" {
			return why
		}
	}
	// A release makes its HelmChart, and then waits for it.
	inOrder := []schema.GroupVersionResource{helmRepositories, ociRepositories, helmReleases, helmCharts, helmReleases}
	for _, kind := range inOrder {
		c.reconcile(t, kind, namespace)
	}
	return c.reconcile(t, helmReleases, namespace)
}

// reconcile does what flux reconcile does to each object of a kind. It returns why one is not ready, or "".
func (c *installation) reconcile(t *testing.T, kind schema.GroupVersionResource, namespace string) (why string) {
	resource := c.client.Resource(kind).Namespace(namespace)
	list, err := resource.List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	for _, object := range list.Items {
		token := rand.Text()
		patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": %q}}}`, token)
		_, err := resource.Patch(t.Context(), object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
		require.NoError(t, err)
		if ready := c.awaitHandled(t, resource, object.GetName(), token); ready.Status != metav1.ConditionTrue {
			why = object.GetKind() + ": " + ready.Message
		}
	}
	return why
}

// awaitHandled returns an object's Ready condition once its controller has answered a request.
func (c *installation) awaitHandled(
	t *testing.T, resource dynamic.ResourceInterface, name, token string,
) metav1.Condition {
	var current struct {
		Status struct {
			LastHandled string             `json:"lastHandledReconcileAt"`
			Conditions  []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	isHandled := func(ctx context.Context) (bool, error) {
		for _, lastWords := range c.lastWords {
			if log := lastWords(); log != "" {
				return false, errors.New(log)
			}
		}
		object, err := resource.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &current)
		return current.Status.LastHandled == token, err
	}
	err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, 2*time.Minute, false, isHandled)
	require.NoError(t, err, "%s: %v", name, current.Status)
	ready := meta.FindStatusCondition(current.Status.Conditions, "Ready")
	if ready == nil || ready.Status == metav1.ConditionUnknown {
		return metav1.Condition{Message: "in progress"}
	}
	return *ready
}
