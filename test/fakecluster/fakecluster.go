// Package fakecluster answers an API server's reads on loopback, so that tests
// of knvet snapshot need no real one.
package fakecluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// pageSize is small, so that a client which does not follow pages misses objects.
const pageSize = 2

// Cluster serves the kinds of its objects, and no others.
type Cluster struct {
	Objects []string
	// Refusals gives the HTTP status of every read of a resource, such as secrets.
	Refusals map[string]int
	// Flaky makes the first read of each path fail, as on a server that is restarting.
	Flaky bool
	// Emulates is the minor version that the server emulates, if any.
	Emulates string
	// Token, if set, is the OIDC id token that the kubeconfig holds and the server demands.
	Token string
}

// Start serves until the test ends, and fails it on a request that could write.
// It returns a kubeconfig file whose one context, the current one, is named prod.
func (c Cluster) Start(t testing.TB) (kubeconfig string) {
	t.Helper()
	routes := c.routes(t)
	var seen sync.Map
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, http.MethodGet, r.Method, r.URL)
		answer, found := routes[r.URL.Path]
		status := c.Refusals[path.Base(r.URL.Path)] + c.Refusals[path.Base(path.Dir(r.URL.Path))]
		if items, isList := answer.([]*unstructured.Unstructured); isList {
			answer = page(items, r.URL.Query().Get("continue"))
		}
		_, again := seen.LoadOrStore(r.URL.Path, true)
		switch {
		case c.Token != "" && r.Header.Get("Authorization") != "Bearer "+c.Token:
			http.Error(w, "who are you?", http.StatusUnauthorized)
		case c.Flaky && !again:
			http.Error(w, "restarting", http.StatusBadGateway)
		case status != 0:
			http.Error(w, "refused", status)
		case !found:
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Type", "application/json")
			assert.NoError(t, json.NewEncoder(w).Encode(answer))
		}
	}))
	user := "{}"
	if c.Token == "" {
		server.Start()
	} else {
		// client-go sends credentials only over TLS.
		server.StartTLS()
		user = fmt.Sprintf("{auth-provider: {name: oidc, config: {client-id: knvet, idp-issuer-url: %q, id-token: %q}}}", server.URL, c.Token)
	}
	t.Cleanup(server.Close)
	kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(kubeconfig, fmt.Appendf(nil, `apiVersion: v1
kind: Config
current-context: prod
clusters: [{name: prod, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: prod, user: %s}]
contexts: [{name: prod, context: {cluster: prod, user: prod}}]
`, server.URL, user), 0o600))
	return kubeconfig
}

// routes returns the answer to each path.
func (c Cluster) routes(t testing.TB) map[string]any {
	groups := &metav1.APIGroupList{}
	routes := map[string]any{"/version": map[string]string{"gitVersion": "v1.34.3", "emulationMajor": "1", "emulationMinor": cmp.Or(c.Emulates, "34")}, "/api": metav1.APIVersions{Versions: []string{"v1"}}, "/apis": groups}
	for _, text := range c.Objects {
		object := &unstructured.Unstructured{}
		require.NoError(t, yaml.Unmarshal([]byte(text), object))
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		base := "/apis/" + object.GetAPIVersion()
		if resource.Group == "" {
			base = "/api/v1"
		}
		kinds, served := routes[base].(*metav1.APIResourceList)
		if !served {
			kinds = &metav1.APIResourceList{GroupVersion: object.GetAPIVersion()}
			routes[base] = kinds
			if resource.Group != "" {
				groups.Groups = append(groups.Groups, metav1.APIGroup{Name: resource.Group, Versions: []metav1.GroupVersionForDiscovery{{GroupVersion: kinds.GroupVersion, Version: resource.Version}}})
			}
		}
		if !slices.ContainsFunc(kinds.APIResources, func(r metav1.APIResource) bool { return r.Name == resource.Resource }) {
			kinds.APIResources = append(kinds.APIResources, metav1.APIResource{Name: resource.Resource, Kind: object.GetKind(), Namespaced: object.GetNamespace() != "", Verbs: []string{"get", "list"}})
		}
		lists := []string{base + "/" + resource.Resource}
		if object.GetNamespace() != "" {
			lists = append(lists, base+"/namespaces/"+object.GetNamespace()+"/"+resource.Resource)
		}
		for _, list := range lists {
			items, _ := routes[list].([]*unstructured.Unstructured)
			routes[list] = append(items, object)
		}
		routes[lists[len(lists)-1]+"/"+object.GetName()] = object
	}
	return routes
}

func page(items []*unstructured.Unstructured, token string) map[string]any {
	start, _ := strconv.Atoi(token)
	end, next := len(items), ""
	if start+pageSize < end {
		end = start + pageSize
		next = strconv.Itoa(end)
	}
	return map[string]any{"apiVersion": "v1", "kind": "List", "metadata": metav1.ListMeta{Continue: next}, "items": items[start:end]}
}
