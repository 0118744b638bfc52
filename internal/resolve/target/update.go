package target

import (
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// ConfigSyncManager is Config Sync's name in managedFields.
const ConfigSyncManager = "configsync.gke.io"

// AsLive returns what an object would be merged into. It returns false if only
// the CRD's webhook could bring the live object to the manifest's version.
func (t *Target) AsLive(o *Object, live *manifest.Object) (apiserver.Live, bool) {
	managers := []string{"kubectl", "argocd-controller", "kustomize-controller", "helm-controller", "helm"}
	switch t.Applier {
	case settings.ConfigSync:
		managers = []string{ConfigSyncManager}
	case settings.Kpt:
		managers = []string{"kubectl"}
	}
	needsWebhook := live.GVK != o.GVK && o.CRD != nil && o.CRD.Source != nil &&
		o.CRD.Source.Tree().Get("spec", "conversion", "strategy").Str() == "Webhook"
	return apiserver.Live{GVK: live.GVK, Object: live.Tree(), Managers: managers}, !needsWebhook
}
