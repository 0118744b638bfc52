package labelkey

import "testing"

func TestMeant(t *testing.T) {
	for key, want := range map[string]string{
		"node-role.kuberentes.io/worker": "node-role.kubernetes.io/worker",
		"app.kubernetes.io/nmae":         "app.kubernetes.io/name",
		"apps.kubernetes.io/name":        "app.kubernetes.io/name",
		"argocd.argoproj.io/syncwave":    "argocd.argoproj.io/sync-wave",
		"apps.kubernetes.io/pod-index":   "",
		"node-role.kubernetes.io/gpu":    "",
		"node-role.example.com/worker":   "",
		"argocds.argoproj.io/name":       "",
		"cert-manager.io/issuer-kind":    "",
	} {
		if got, _ := Meant(key); got != want {
			t.Errorf("Meant(%q) = %q, want %q", key, got, want)
		}
	}
}
