package applier

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

const helmHook = "helm.sh/hook"

// Helm is helm install and helm upgrade, as of Helm 4.
var Helm = register(Profile{
	Name: "helm", Title: "Helm",

	ReadsFile:         func(file *manifest.File) bool { return !file.IsKptfile() && !file.IsHidden() },
	Parse:             manifest.ParseOptions{ItemsInherit: true},
	DropsNullMetadata: true,

	DropsStrayNamespace: true, AllowsOtherNamespaces: true,
	StopsAll: "Helm would stop and install nothing",

	ServerSide:       true,
	OnRefusal:        Effect{diag.BlocksObject, "the apply of this object would fail, and with it the release"},
	OnUnknownKind:    Effect{Blocks: diag.BlocksSync},
	OnUnknownVersion: Effect{Blocks: diag.BlocksSync},
	FieldManagers:    []string{"helm", "helm-controller"},
	Labels:           map[string]string{"app.kubernetes.io/managed-by": "Helm"},
	Annotations:      []string{"meta.helm.sh/release-name", "meta.helm.sh/release-namespace"},
	Recreates:        isHelmHook,

	AlwaysPrunes: true,
	Keep:         Annotation{"helm.sh/resource-policy", "keep"},
	// Neither hooks nor the files under crds/ are part of a release.
	Spares: func(o *manifest.Object) bool {
		return isHelmHook(o) || slices.Contains(strings.Split(o.Doc.File.Dir(), "/"), "crds") && !strings.Contains(o.Doc.File.Name, "templates/")
	},
})

func isHelmHook(o *manifest.Object) bool { return o.HasAnnotation(helmHook) }
