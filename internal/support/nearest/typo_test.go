package nearest

import "testing"

func TestIsTypo(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"shpo", "shop"}: true, {"till-logins", "till-login"}: true, {"certmanager", "cert-manager"}: true,
		{"admin-grafana", "grafana-admin"}: true, {"db-crednetials", "db-credentials"}: true,
		{"shop", "shop"}: false, {"db-1", "db-2"}: false, {"ledger-ro", "ledger-rw"}: false, {"vault", "vault2"}: false,
		{"web", "wbe"}: false, {"till-config", "till"}: false, {"app-dev", "app-prod"}: false,
	} {
		if got := IsTypo(pair[0], pair[1]); got != want {
			t.Errorf("IsTypo(%q, %q) = %t", pair[0], pair[1], got)
		}
	}
}
