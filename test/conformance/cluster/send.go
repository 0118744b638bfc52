package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"
)

// Mode is how a manifest is sent. The zero value is a server-side apply that is stored.
// Field validation is always strict.
type Mode struct {
	DryRun bool
	// ClientSide creates the object as client-side apply does, less its annotation.
	ClientSide bool
	// As is the user to impersonate, if any.
	As string
}

// Panicked starts the message of a refusal that is a fault of the server's own.
const Panicked = "the server panicked: "

// Answer is a server's verdict on one manifest.
type Answer struct {
	// Refusal is nil if the server accepts the manifest.
	Refusal *metav1.Status
	// Object is what the server stores, or would.
	Object   map[string]any
	Warnings []string
}

// Send gives the server one YAML or JSON document. An error means that there is no verdict.
func (c *Cluster) Send(ctx context.Context, manifest string, mode Mode) (Answer, error) {
	var object unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(manifest), &object.Object); err != nil {
		return Answer{}, err
	}
	gvk := object.GroupVersionKind()
	resource, served, err := c.resource(gvk)
	if err != nil {
		return Answer{}, err
	}
	if !served {
		return Answer{Refusal: &metav1.Status{Code: http.StatusNotFound, Message: gvk.String() + " is not served"}}, nil
	}
	address := c.Config.Host + "/apis/" + gvk.GroupVersion().String()
	if gvk.Group == "" {
		address = c.Config.Host + "/api/" + gvk.Version
	}
	if resource.Namespaced {
		address += "/namespaces/" + url.PathEscape(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
	}
	address += "/" + resource.Name
	query := url.Values{"fieldManager": {"conformance"}, "fieldValidation": {metav1.FieldValidationStrict}}
	if mode.DryRun {
		query.Set("dryRun", metav1.DryRunAll)
	}
	if mode.ClientSide {
		return c.call(ctx, http.MethodPost, address+"?"+query.Encode(), "application/yaml", manifest, mode.As)
	}
	query.Set("force", "true")
	address += "/" + url.PathEscape(cmp.Or(object.GetName(), "unnamed"))
	return c.call(ctx, http.MethodPatch, address+"?"+query.Encode(), "application/apply-patch+yaml", manifest, mode.As)
}

// call goes round client-go's requests, which refuse some names before the server sees them.
func (c *Cluster) call(ctx context.Context, method, address, mediaType, body, user string) (Answer, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return Answer{}, err
	}
	request.Header.Set("Content-Type", mediaType)
	if user != "" {
		request.Header.Set(authenticationv1.ImpersonateUserHeader, user)
	}
	response, err := c.discovery.RESTClient().(*rest.RESTClient).Client.Do(request)
	if err != nil && strings.Contains(err.Error(), "INTERNAL_ERROR") {
		// A handler that panics resets the stream.
		return Answer{Refusal: &metav1.Status{Code: http.StatusInternalServerError, Message: Panicked + err.Error()}}, nil
	}
	if err != nil {
		return Answer{}, err
	}
	reply, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return Answer{}, err
	}
	var answer Answer
	warnings, _ := utilnet.ParseWarningHeaders(response.Header.Values("Warning"))
	for _, warning := range warnings {
		answer.Warnings = append(answer.Warnings, warning.Text)
	}
	switch response.StatusCode {
	case http.StatusOK, http.StatusCreated:
		err = json.Unmarshal(reply, &answer.Object)
	case http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		err = fmt.Errorf("no verdict: %s: %s", response.Status, reply)
	default:
		if json.Unmarshal(reply, &answer.Refusal) != nil {
			answer.Refusal = &metav1.Status{Code: int32(response.StatusCode), Message: string(reply)}
		}
	}
	return answer, err
}

// Install stores each manifest by server-side apply, or fails the test. After a
// CRD it waits until the kind is served.
func (c *Cluster) Install(t testing.TB, manifests ...string) {
	t.Helper()
	for _, manifest := range manifests {
		answer, err := c.Send(t.Context(), manifest, Mode{})
		require.NoError(t, err)
		require.Nil(t, answer.Refusal, "installing %.200s", manifest)
		if answer.Object["kind"] == "CustomResourceDefinition" {
			c.awaitServed(t, manifest)
		}
	}
}

func (c *Cluster) awaitServed(t testing.TB, manifest string) {
	t.Helper()
	var crd struct {
		Spec struct {
			Group    string
			Names    struct{ Kind string }
			Versions []struct {
				Name   string
				Served bool
			}
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(manifest), &crd))
	for _, version := range crd.Spec.Versions {
		gvk := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
		require.NoError(t, await(t.Context(), func(context.Context) (bool, error) {
			_, served, err := c.resource(gvk)
			return served == version.Served, err
		}), "waiting for %s", gvk)
	}
}

// Kinds lists what the server lets a user apply, in every version.
func (c *Cluster) Kinds(t testing.TB) []schema.GroupVersionKind {
	t.Helper()
	_, lists, err := c.discovery.ServerGroupsAndResources()
	require.NoError(t, err)
	var kinds []schema.GroupVersionKind
	for _, list := range lists {
		for _, resource := range list.APIResources {
			if !isSubresource(resource) && slices.Contains(resource.Verbs, "patch") {
				kinds = append(kinds, schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind))
			}
		}
	}
	return kinds
}

func isSubresource(resource metav1.APIResource) bool { return strings.Contains(resource.Name, "/") }

func (c *Cluster) resource(gvk schema.GroupVersionKind) (resource metav1.APIResource, served bool, err error) {
	if cached, found := c.resources.Load(gvk); found {
		return cached.(metav1.APIResource), true, nil
	}
	if gvk.Version == "" {
		return resource, false, nil
	}
	list, err := c.discovery.ServerResourcesForGroupVersion(gvk.GroupVersion().String())
	if apierrors.IsNotFound(err) {
		return resource, false, nil
	}
	if err != nil {
		return resource, false, err
	}
	for _, resource := range list.APIResources {
		if resource.Kind == gvk.Kind && !isSubresource(resource) {
			c.resources.Store(gvk, resource)
			return resource, true, nil
		}
	}
	return resource, false, nil
}
