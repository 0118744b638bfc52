package known

// HelmHook marks a hook of Helm, which Argo CD honours too.
const HelmHook = "helm.sh/hook"

// HelmEvents are the values of HelmHook. Helm reads them in any case.
var HelmEvents = []string{
	"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback",
	"pre-delete", "post-delete", "test", "test-success",
}
