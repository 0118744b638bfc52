package rules

import (
	"strings"
)

// Example shows a fault and its repair. A test runs both: the rule must fire
// on the one, and no rule on the other.
type Example struct {
	// Args are the flags for knvet vet.
	Args string
	// Diff is the package. A line starts with "-" if only the faulty one has it,
	// "+" if only the repaired one, and a space if both. "== PATH" starts a
	// file; lines before that belong to app.yaml.
	Diff string
}

// Bad returns the files of the faulty package, by path.
func (e Example) Bad() map[string]string { return e.files('-') }

// Repaired returns the files of the repaired package, by path.
func (e Example) Repaired() map[string]string { return e.files('+') }

func (e Example) files(side byte) map[string]string {
	files, name := map[string]string{}, "app.yaml"
	for line := range strings.Lines(e.Diff + "\n") {
		if path, starts := strings.CutPrefix(line, "== "); starts {
			name = strings.TrimSpace(path)
		} else if line[0] == ' ' || line[0] == side {
			files[name] += line[1:]
		}
	}
	return files
}

// Pieces that many examples share. Each starts a file, and some end where more can follow.
const (
	exampleConfigMap = `
 apiVersion: v1
 kind: ConfigMap
 metadata:
   name: settings`

	exampleDeployment = `
 apiVersion: apps/v1
 kind: Deployment
 metadata:
   name: web
 spec:
   selector:
     matchLabels: {app: web}
   template:
     metadata:
       labels: {app: web}
     spec:
       containers:
       - name: web
         image: web:1.4`

	exampleKptfile = `
== Kptfile
 apiVersion: kpt.dev/v1
 kind: Kptfile
 metadata:
   name: shop`

	exampleInventory = `
== resourcegroup.yaml
 apiVersion: kpt.dev/v1alpha1
 kind: ResourceGroup
 metadata:
   name: inventory
   namespace: shop
   labels:
     cli-utils.sigs.k8s.io/inventory-id: shop-1`

	exampleRepo = `
== system/repo.yaml
 apiVersion: configmanagement.gke.io/v1
 kind: Repo
 metadata:
   name: repo
 spec:
   version: 1.0.0`

	exampleHierarchy = exampleRepo + `
== namespaces/shop/namespace.yaml
 apiVersion: v1
 kind: Namespace
 metadata:
   name: shop`

	exampleHierarchyConfig = `
== system/hierarchy.yaml
 apiVersion: configmanagement.gke.io/v1
 kind: HierarchyConfig
 metadata:
   name: rules
 spec:
   resources:`

	exampleRootSync = `
 apiVersion: configsync.gke.io/v1beta1
 kind: RootSync
 metadata:
   name: apps
   namespace: config-management-system
 spec:
   git:
     repo: https://git.example.com/apps`
)

// moved is the diff that moves a file, given as unchanged lines, to another path.
func moved(from, to, lines string) string {
	return "\n== " + from + removed(lines) + "\n== " + to + added(lines)
}

// added is the diff that adds lines given as unchanged ones, and removed the one that takes them away.
func added(lines string) string   { return strings.ReplaceAll(lines, "\n ", "\n+") }
func removed(lines string) string { return strings.ReplaceAll(lines, "\n ", "\n-") }
