package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
)

var _ = analysis.Register(analysis.Rule{
	ID: "sync-auth", Code: "KNV1061", MoreAliases: diag.Codes("KNV2009"), Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Preempts: true, Blocks: diag.BlocksNothing,
	Doc: `The auth of a RootSync or RepoSync does not fit its other fields.

Some kinds of auth need secretRef.name and the others forbid it.
gcpserviceaccount needs the account's address, and a proxy works only over HTTP.
` + stalls,
	Example: example.Example{Diff: example.RootSync + `
     auth: token
+    secretRef:
+      name: git-credentials`},
	Check: checkSyncAuth,
})

// authKinds returns the values of auth that need a Secret, and those that forbid one.
func authKinds(sourceType string) (withSecret, without []string) {
	if sourceType == "git" {
		return []string{"ssh", "cookiefile", "token", "githubapp"}, []string{"none", "gcenode", "gcpserviceaccount"}
	}
	return []string{"token"}, []string{"none", "gcenode", "gcpserviceaccount", "k8sserviceaccount"}
}

func checkSyncAuth(p *analysis.Pass) {
	for _, sync := range configsync.Syncs(p.Sync) {
		spec, err := specOf[configsync.SyncSpec](sync)
		block, key := spec.Source()
		if err != nil || block == nil {
			continue
		}
		at, auth := diag.At("spec", key), block.Auth
		report := func(field, message, help string) {
			p.Report(sync, diag.Finding{Path: at.Key(field), Message: message, Help: help})
		}
		switch withSecret, without := authKinds(key); {
		case slices.Contains(withSecret, auth) && block.SecretRef.Name == "":
			report("secretRef", fmt.Sprintf("auth %s needs %s", auth, at.Key("secretRef", "name")), "name the Secret that holds the credentials")
		case slices.Contains(without, auth) && block.SecretRef.Name != "":
			report("secretRef", "auth "+auth+" takes no secretRef", "delete secretRef, or set auth to "+strings.Join(withSecret, " or "))
		case !slices.Contains(withSecret, auth) && !slices.Contains(without, auth):
			f := bySchema(diag.Finding{Path: at.Key("auth"), Message: fmt.Sprintf("%q is not a kind of auth for %s", auth, key)})
			if f.Help = "use one of " + strings.Join(slices.Concat(without, withSecret), ", "); auth == "" {
				f.Message = f.Path.String() + " is required"
			}
			p.Report(sync, f)
			continue
		}
		if auth == "gcpserviceaccount" && !isServiceAccountEmail(block.Email) {
			report("gcpServiceAccountEmail", "auth gcpserviceaccount needs a service account's address in gcpServiceAccountEmail",
				"write it as NAME@PROJECT.iam.gserviceaccount.com, with 6 to 30 characters in NAME")
		}
		if key == "git" && block.Proxy != "" && !slices.Contains([]string{"none", "cookiefile", "token", "githubapp"}, auth) {
			report("proxy", "a proxy does not work with auth "+auth, "delete proxy, or use auth none, cookiefile, token or githubapp")
		}
	}
}

func isServiceAccountEmail(email string) bool {
	name, domain, _ := strings.Cut(email, "@")
	return len(name) >= 6 && len(name) <= 30 && !strings.Contains(domain, "@") && strings.HasSuffix(domain, ".iam.gserviceaccount.com")
}
