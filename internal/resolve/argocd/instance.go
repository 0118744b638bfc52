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
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/follow"
)

// instance is what the repository shows of the Argo CD that reads an object.
type instance struct {
	follow.Context
	// namespace is that of the object, and most often Argo CD's own.
	namespace string
	// config and parameters hold the data of each argocd-cm and argocd-cmd-params-cm at hand.
	config, parameters func() []*tree.Node
	// destinations are the clusters of the Secrets that any file has.
	destinations func() []cluster
}

func newInstance(ctx follow.Context, object *manifest.Object) *instance {
	argo := &instance{Context: ctx, namespace: cmp.Or(object.Namespace, defaultNamespace)}
	argo.config = sync.OnceValue(func() []*tree.Node { return dataOf(argo.named(known.ConfigMap, configName)) })
	argo.parameters = sync.OnceValue(func() []*tree.Node { return dataOf(argo.named(known.ConfigMap, "argocd-cmd-params-cm")) })
	argo.destinations = sync.OnceValue(func() []cluster { return clustersOf(argo.Written(known.Secret)) })
	return argo
}

const (
	defaultNamespace = "argocd"
	configName       = "argocd-cm"
)

// named returns an object as a sync of the cluster applies it or, failing that, each that any file has by that name.
func (argo *instance) named(kind schema.GroupKind, name string) []*manifest.Object {
	for _, namespace := range slices.Compact([]string{argo.namespace, defaultNamespace}) {
		if applied := argo.Find(known.ID{GroupKind: kind, Namespace: namespace, Name: name}); applied != nil {
			return []*manifest.Object{applied}
		}
	}
	return argo.WrittenWhere(kind, func(o *manifest.Object) bool { return o.Name == name })
}

// dataOf leaves out an empty ConfigMap, which is upstream's own and filled in by other means.
func dataOf(configMaps []*manifest.Object) (data []*tree.Node) {
	for _, object := range configMaps {
		if fields := object.Tree().Get("data"); len(fields.Fields()) > 0 {
			data = append(data, fields)
		}
	}
	return data
}

// sets reports whether some setting whose key has the prefix holds the text.
func sets(data []*tree.Node, prefix, text string) bool {
	return slices.ContainsFunc(data, func(fields *tree.Node) bool {
		return slices.ContainsFunc(fields.Fields(), func(f tree.Node) bool {
			return strings.HasPrefix(f.Key, prefix) && strings.Contains(f.Text, text)
		})
	})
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

func (argo *instance) clusterAt(destination field) cluster {
	wanted := cluster{name: destination.text("name"), server: strings.TrimSuffix(destination.text("server"), "/")}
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
	if applied := clustersOf(argo.OfKind(known.Secret)); len(applied) > 0 {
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

// clustersOf returns those that Secrets declare, unless they are encrypted.
func clustersOf(secrets []*manifest.Object) (clusters []cluster) {
	for _, secret := range secrets {
		if label, _ := secret.Label(secretTypeLabel); label != "cluster" {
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
		c := cluster{name: value("name"), server: strings.TrimSuffix(value("server"), "/"), project: value("project"), labels: secret.Labels()}
		c.annotations = map[string]string{}
		for _, annotation := range secret.Annotations.Fields() {
			c.annotations[annotation.Key] = annotation.Text
		}
		if c.name != "" && root.Get("sops") == nil && !slices.ContainsFunc(clusters, func(other cluster) bool { return other.name == c.name }) {
			clusters = append(clusters, c)
		}
	}
	return clusters
}
