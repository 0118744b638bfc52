package argocd

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/follow"
	"github.com/knvet/knvet/internal/support/memo"
)

// instance is what the repository shows of the Argo CD that reads an object.
type instance struct {
	follow.Context
	// namespace is that of the object, and most often Argo CD's own.
	namespace string
	// config is argocd-cm, and parameters argocd-cmd-params-cm.
	config, parameters func() config
	filters            func() []resourceFilter
}

func newInstance(ctx follow.Context, object *manifest.Object) *instance {
	argo := &instance{Context: ctx, namespace: cmp.Or(object.Namespace, defaultNamespace)}
	argo.config = sync.OnceValue(func() config { return argo.configNamed(configName) })
	argo.parameters = sync.OnceValue(func() config { return argo.configNamed("argocd-cmd-params-cm") })
	argo.filters = sync.OnceValue(func() []resourceFilter { return argo.config().resourceFilters() })
	return argo
}

// destinations returns the clusters of the Secrets that any file has. All Applications share the list.
func (argo *instance) destinations() []cluster {
	return memo.In[schema.GroupKind, []cluster](argo.Memo()).Get(known.Secret, func() []cluster {
		return clustersOf(argo.Written(known.Secret))
	})
}

const (
	defaultNamespace = "argocd"
	configName       = "argocd-cm"
)

// applied returns an object as a sync of the cluster applies it, or nil.
func (argo *instance) applied(kind schema.GroupKind, name string) *manifest.Object {
	for _, namespace := range slices.Compact([]string{argo.namespace, defaultNamespace}) {
		if object := argo.Find(known.ID{GroupKind: kind, Namespace: namespace, Name: name}); object != nil {
			return object
		}
	}
	return nil
}

func (argo *instance) configNamed(name string) config {
	if applied := newConfig([]*manifest.Object{argo.applied(known.ConfigMap, name)}, nil); applied.isAtHand() {
		return applied
	}
	return newConfig(argo.Named(known.ConfigMap, name), argo.Passages)
}

// cluster is a destination. Its name or its server is empty if the repository does not say.
type cluster struct {
	name, server, project string
	labels, annotations   map[string]string
}

// inCluster is the cluster that Argo CD runs on.
var inCluster = cluster{name: "in-cluster", server: "https://kubernetes.default.svc"}

// destination names the cluster for a sync, without any password that a URL has.
func (c cluster) destination() string {
	switch parsed, err := url.Parse(c.server); {
	case c.server == inCluster.server:
		return ""
	case c.name != "":
		return c.name
	case err == nil:
		return parsed.Redacted()
	default:
		return c.server
	}
}

// fleetServer stands for the address of a cluster that the fleet setting names.
const fleetServer = "https://fleet.invalid/"

func (argo *instance) clusterAt(to destination) cluster {
	wanted := cluster{name: to.Name.Value(), server: strings.TrimSuffix(to.Server, "/")}
	if name, inFleet := strings.CutPrefix(wanted.server, fleetServer); inFleet {
		return cluster{name: name}
	}
	for _, c := range append(slices.Clone(argo.destinations()), inCluster) {
		if wanted.name != "" && c.name == wanted.name || wanted.server != "" && c.server == wanted.server {
			return c
		}
	}
	return wanted
}

const secretTypeLabel = "argocd.argoproj.io/secret-type"

// clusters returns those whose Secrets the cluster's syncs apply or, failing that, any file has.
func (argo *instance) clusters() []cluster {
	if applied := clustersOf(argo.Applied(known.Secret, declaresCluster)); len(applied) > 0 {
		return applied
	}
	return slices.Clone(argo.destinations())
}

func (argo *instance) fleet() (clusters []cluster) {
	for _, c := range argo.Settings().Fleet {
		labels := map[string]string{secretTypeLabel: "cluster"}
		maps.Copy(labels, c.Labels)
		clusters = append(clusters, cluster{name: c.Name, server: fleetServer + c.Name, labels: labels})
	}
	return clusters
}

func declaresCluster(secret *manifest.Object) bool {
	label, _ := secret.Label(secretTypeLabel)
	return label == "cluster"
}

// clustersOf returns those that Secrets declare, unless they are encrypted.
func clustersOf(secrets []*manifest.Object) (clusters []cluster) {
	for _, secret := range secrets {
		if !declaresCluster(secret) {
			continue
		}
		root := secret.Tree()
		value := func(key string) string {
			if text := root.Get("stringData", key); text.IsSet() {
				return text.Text
			}
			decoded, _ := base64.StdEncoding.DecodeString(root.Get("data", key).Str())
			return string(decoded)
		}
		c := cluster{name: value("name"), server: strings.TrimSuffix(value("server"), "/"), project: value("project"),
			labels: secret.Labels()}
		c.annotations = map[string]string{}
		for _, annotation := range secret.Annotations.Fields() {
			c.annotations[annotation.Key] = annotation.Text
		}
		if c.name != "" && root.Get("sops") == nil &&
			!slices.ContainsFunc(clusters, func(other cluster) bool { return other.name == c.name }) {
			clusters = append(clusters, c)
		}
	}
	return clusters
}
