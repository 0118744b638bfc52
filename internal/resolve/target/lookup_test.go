package target

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/resolve/catalog"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// syncOf resolves documents, each on one line, as a package of no particular applier.
func syncOf(t *testing.T, declaration *follow.Declaration, documents ...string) *Sync {
	t.Helper()
	file := &manifest.File{Name: "all.yaml", Data: []byte(strings.Join(documents, "\n---\n")), Explicit: true}
	pkg, err := (&source.Package{Documents: file.Documents()}).Parse(t.Context(), manifest.ParseOptions{})
	if err != nil {
		t.Fatal(err)
	}
	sync, err := Resolve(Input{
		Package: pkg, Choice: Choice{Applier: undecided}, Library: &catalog.Library{}, Declaration: declaration,
	})
	if err != nil {
		t.Fatal(err)
	}
	return sync
}

func uncheckedSync(t *testing.T, declaring string) *Sync {
	t.Helper()
	object := (&manifest.File{Data: []byte(declaring)}).Objects(manifest.ParseOptions{})[0]
	return syncOf(t, &follow.Declaration{Object: object, Unchecked: &diag.Unchecked{}})
}

// idOf reads "Kind.group namespace/name".
func idOf(text string) known.ID {
	kind, name, _ := strings.Cut(text, " ")
	namespace, name, _ := strings.Cut(name, "/")
	return known.ID{GroupKind: schema.ParseGroupKind(kind), Namespace: namespace, Name: name}
}

func TestLookupNamesTheProvider(t *testing.T) {
	cluster := NewCluster("test", []*Sync{syncOf(t, &follow.Declaration{},
		`{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: anywhere}}`,
		`{apiVersion: v1, kind: Service, metadata: {name: "web-${ZONE}", namespace: shop}}`,
		`{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: a, namespace: shop},
		  spec: {secretName: tls}}`,
		`{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: merged, namespace: shop},
		  spec: {target: {creationPolicy: Merge}}}`,
		`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: shop},
		  spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}`,
		`{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: copy}, spec: {rules: [
		  {generate: {apiVersion: v1, kind: Secret, name: pull, namespace: "{{request.object.metadata.name}}"}}]}}`,
		`{apiVersion: policies.kyverno.io/v1, kind: GeneratingPolicy, metadata: {name: trust},
		  spec: {variables: [{name: source, expression: 'resource.Get("v1", "secrets", "default", "roots")'}]}}`,
	)})
	for _, test := range []struct {
		id       string
		presence Presence
		origin   Origin
	}{
		{"Secret shop/login", Present, Declared},
		{"Secret depot/login", Absent, 0},
		{"ConfigMap depot/anywhere", Present, Declared},
		{"Service shop/web-west", Unknown, Declared},
		{"Service shop/api-west", Absent, 0},
		{"Secret shop/tls", Present, Generated},
		{"Secret shop/merged", Absent, 0},
		{"PersistentVolumeClaim shop/data-db-0", Unknown, Generated},
		{"PersistentVolumeClaim depot/data-db-0", Absent, 0},
		{"Secret depot/pull", Unknown, Generated},
		{"Secret depot/roots", Unknown, Generated},
		{"ServiceAccount depot/default", Present, Builtin},
	} {
		answer := cluster.Lookup(idOf(test.id))
		var origin Origin
		if len(answer.Providers) > 0 {
			origin = answer.Providers[0].Origin
		}
		if answer.Presence != test.presence || origin != test.origin {
			t.Errorf("%s: got presence %d and origin %d, want %d and %d",
				test.id, answer.Presence, origin, test.presence, test.origin)
		}
	}
}

func TestUnknownIsByKindAndNamespace(t *testing.T) {
	const flux = "Kustomization.kustomize.toolkit.fluxcd.io "
	ids := []string{
		"Secret shop/a", "Secret depot/a", "Secret other/a", "ConfigMap other/hours", "Namespace /a", flux + "shop/x1",
	}
	for name, test := range map[string]struct {
		sync    *Sync
		unknown []string
	}{
		"chart": {
			uncheckedSync(t, `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease,
			  metadata: {name: web, namespace: shop}, spec: {values: {namespaceOverride: depot}}}`),
			[]string{"Secret shop/a", "Secret depot/a", "Namespace /a"},
		},
		"target namespace": {
			uncheckedSync(t, `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization,
			  metadata: {name: web, namespace: flux-system}, spec: {targetNamespace: shop}}`),
			[]string{"Secret shop/a", "Namespace /a", flux + "shop/x1"},
		},
		"any namespace": {
			uncheckedSync(t, `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization,
			  metadata: {name: web, namespace: flux-system}}`),
			ids,
		},
		"broken file": {
			syncOf(t, &follow.Declaration{}, "kind: ConfigMap\nmetadata: {name: hours"),
			[]string{"ConfigMap other/hours"},
		},
	} {
		cluster := NewCluster("test", []*Sync{test.sync})
		for _, id := range ids {
			if got := cluster.Lookup(idOf(id)).Presence == Unknown; got != slices.Contains(test.unknown, id) {
				t.Errorf("%s: %s is unknown: %t", name, id, got)
			}
		}
	}
}

func TestSharedBuildsOnceForEachClusterAndVariable(t *testing.T) {
	builds := 0
	count := func(*Cluster) int {
		builds++
		return builds
	}
	first, second := PerCluster(count), PerCluster(count)
	a, b := NewCluster("a", nil), NewCluster("b", nil)
	if got := []int{first(a), first(a), second(a), first(b)}; !slices.Equal(got, []int{1, 1, 2, 3}) {
		t.Errorf("got %v", got)
	}
}
