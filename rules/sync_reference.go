package rules

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "sync-reference", Code: "KNV1061", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksNothing,
	Doc: `A Secret or ConfigMap that a RootSync or RepoSync names lacks what the sync needs.

A git Secret needs the keys of its kind of auth, a CA Secret the key cert, and a
ConfigMap of Helm values its data key and immutable: true. Only objects that
the cluster's syncs apply are looked at; most Secrets come some other way.
` + stalls,
	Example: example.Example{Diff: example.RootSync + `
     auth: ssh
     secretRef:
       name: git-credentials
 ---
 apiVersion: v1
 kind: Secret
 metadata:
   name: git-credentials
   namespace: config-management-system
 stringData:
-  id_rsa: KEY
+  ssh: KEY`},
	Check: checkSyncReference,
})

var gitSecretKeys = map[string][]string{
	"ssh": {"ssh"}, "cookiefile": {"cookie_file"}, "token": {"token", "username"},
	"githubapp": {"github-app-private-key", "github-app-installation-id"},
}

func checkSyncReference(p *analysis.Pass) {
	for _, sync := range configsync.PlacedSyncs(p.Sync) {
		spec, err := specOf[configsync.SyncSpec](sync.Object)
		block, key := spec.Source()
		if err != nil || block == nil {
			continue
		}
		at := diag.At("spec", key)
		inspect := func(at diag.Path, kind schema.GroupKind, name string, lacks func(*tree.Node) []string) {
			for _, other := range p.Cluster.Find(known.ID{GroupKind: kind, Namespace: sync.Namespace, Name: name}) {
				if missing, on := lacks(other.Tree()), p.SharedClusters(sync, other); len(missing) > 0 && on != "" && name != "" {
					p.ReportPlaced(sync, diag.Finding{
						Path: at, On: on, Help: "fix it in " + other.Where(),
						Related: other.Related("the object that is referred to"),
						Message: fmt.Sprintf("%s must have %s", other.Object, strings.Join(missing, " and ")),
					})
				}
			}
		}
		inspect(at.Key("caCertSecretRef"), known.Secret, block.CACertSecretRef.Name, func(secret *tree.Node) []string { return lackedKeys(secret, false, "cert") })
		if key == "git" {
			inspect(at.Key("secretRef"), known.Secret, block.SecretRef.Name, func(secret *tree.Node) []string { return gitSecretLacks(secret, block.Auth) })
			checkSecretCopyName(p, sync, block.SecretRef.Name)
		}
		for i, values := range block.ValuesFileRefs {
			inspect(at.Key("valuesFileRefs").Index(i), known.ConfigMap, values.Name, func(configMap *tree.Node) []string {
				missing := lackedKeys(configMap, false, cmp.Or(values.DataKey, "values.yaml"))
				if !configMap.Get("immutable").Bool() {
					missing = append(missing, "immutable: true")
				}
				return missing
			})
		}
	}
}

func lackedKeys(object *tree.Node, filled bool, keys ...string) (missing []string) {
	for _, key := range keys {
		if value := cmp.Or(object.Get("stringData", key), object.Get("data", key)); value == nil || filled && value.Text == "" {
			missing = append(missing, "the key "+key)
		}
	}
	return missing
}

func gitSecretLacks(secret *tree.Node, auth string) []string {
	isApp := auth == "githubapp"
	missing := lackedKeys(secret, isApp, gitSecretKeys[auth]...)
	if isApp && len(lackedKeys(secret, true, "github-app-application-id", "github-app-client-id")) != 1 {
		missing = append(missing, "exactly one of github-app-application-id and github-app-client-id")
	}
	return missing
}

// checkSecretCopyName checks the name under which Config Sync copies a RepoSync's Secret to its own namespace.
func checkSecretCopyName(p *analysis.Pass, sync target.PlacedObject, secret string) {
	reconciler := known.Reconciler(sync.ID())
	if !sync.Is(known.RepoSync) || secret == "" || sync.Namespace == "" || len(validation.IsDNS1123Subdomain(reconciler)) > 0 {
		return
	}
	if len(validation.IsDNS1123Subdomain(reconciler+"-"+secret)) > 0 {
		p.ReportPlaced(sync, diag.Finding{
			Path:    diag.At("spec", "git", "secretRef", "name"),
			Message: "Config Sync copies the Secret under a name that starts with " + reconciler + ", and that name would not be valid",
			Help:    "give the Secret a shorter name, of lower-case letters, digits and dashes",
		})
	}
}
