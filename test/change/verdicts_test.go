package change

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// scenario is a change. edits lie over the base, and an empty one deletes its file.
type scenario struct {
	base, edits files
	// findings holds their rules, changes "action Kind" for each, and says a part of some message or note.
	findings, changes, says string
	flags                   []string
}

func (s scenario) run(t *testing.T) {
	change(t, s.base, s.edits)
	r := vet(t, append([]string{"--base", "main", "./..."}, s.flags...)...)
	var rules, changes []string
	said := strings.Join(r.Summary.Notes, "\n")
	for _, f := range r.Findings {
		rules, said = append(rules, f.Rule), said+"\n"+f.Message
	}
	for _, c := range r.Changes {
		changes = append(changes, c.Action+" "+c.Resource.Kind)
	}
	assert.Equal(t, s.findings, strings.Join(rules, " "), said)
	assert.Equal(t, s.changes, strings.Join(changes, ", "))
	assert.Contains(t, said, s.says)
}

func runAll(t *testing.T, scenarios map[string]scenario) {
	for name, s := range scenarios {
		t.Run(name, s.run)
	}
}

var (
	filler  = configMap("filler", "")
	another = configMap("another", "")
)

const unknown = "prune: true, postBuild: {substituteFrom: [{kind: Secret, name: values}]}"

func inNamespace(namespace, text string) string {
	return strings.Replace(text, "namespace: shop", "namespace: "+namespace, 1)
}

func TestUpdates(t *testing.T) {
	under := func(sync, objects string) files { return files{"c/sync.yaml": sync, "a/all.yaml": objects} }
	variable := func(value string) string {
		return flux("a", "a", "prune: true, postBuild: {substitute: {TAG: "+value+"}}")
	}
	service := func(spec string) string {
		return object("v1", "Service", "web, namespace: shop", "spec: {ports: [{port: 80}], "+spec+"}")
	}
	runAll(t, map[string]scenario{
		"a variable changes a Job": {
			base: under(variable("one"), job("", "a:${TAG}")), edits: files{"c/sync.yaml": variable("two")},
			findings: "refused-update", changes: "update Job, update Kustomization", says: `from "a:one" to "a:two"`,
		},
		"an unknown value is no change": {
			base: under(flux("a", "a", unknown), job("", "a:${TAG}")), edits: files{"a/all.yaml": job("", "a:one")}, changes: "update Job",
		},
		"an unknown namespace is the same on both sides": {
			base: under(flux("a", "a", unknown), inNamespace("'${NS}'", job("", "a"))), edits: files{"a/all.yaml": inNamespace("'${NS}'", job("", "b"))},
			findings: "refused-update", changes: "update Job",
		},
		"a Service loses its address": {
			base: under(flux("a", "a", "prune: true"), service("")), edits: files{"a/all.yaml": service("clusterIP: None")},
			findings: "refused-update", changes: "update Service", says: `to "None"`,
		},
		"a Service names the address that it may have": {
			base: under(flux("a", "a", "prune: true"), service("")), edits: files{"a/all.yaml": service("clusterIP: 10.96.0.20")}, changes: "update Service",
		},
		"force recreates": {
			base: under(flux("a", "a", "prune: true, force: true"), job("", "a")), edits: files{"a/all.yaml": job("", "b")}, changes: "replace Job",
		},
		"force loses a claim": {
			base:     under(flux("a", "a", "prune: true, force: true"), claim("")),
			edits:    files{"a/all.yaml": strings.Replace(claim(""), "Once", "Many", 1)},
			findings: "destructive-prune", changes: "replace PersistentVolumeClaim", says: "recreate it by force",
		},
		"a hook is made anew": {
			base: under(application("a", "", ""), job("argocd.argoproj.io/hook: PreSync", "a")), edits: files{"a/all.yaml": job("argocd.argoproj.io/hook: PreSync", "b")},
			changes: "replace Job",
		},
		"a field that is removed": {
			base: under(rootSync("a", ""), configMap("m", "immutable: true")), edits: files{"a/all.yaml": configMap("m", "")},
			findings: "refused-update", changes: "update ConfigMap", says: "from true to unset",
		},
		"a stricter CRD leaves an object as it is": {
			base:  files{"c/sync.yaml": rootSync("a", ""), "a/crd.yaml": definition("widgets", ""), "a/w.yaml": widget(9)},
			edits: files{"a/crd.yaml": definition("widgets", "maximum: 5")}, changes: "update CustomResourceDefinition",
		},
		"the declaring file moves": {
			base: under(rootSync("a", ""), job("", "a")), edits: files{"c/sync.yaml": "", "d/root.yaml": rootSync("a", ""), "a/all.yaml": job("", "b")},
			findings: "refused-update", changes: "update Job",
		},
		"a package moves": {
			base:     files{"a/kustomization.yaml": "resources: [j.yaml]", "a/j.yaml": job("", "a")},
			edits:    files{"a/kustomization.yaml": "", "a/j.yaml": "", "b/kustomization.yaml": "resources: [j.yaml]", "b/j.yaml": job("", "b")},
			findings: "refused-update", changes: "update Job",
		},
		"the object was invalid": {
			base: under(rootSync("a", ""), job("", "")), edits: files{"a/all.yaml": job("", "b")}, changes: "update Job", says: "had errors in the base",
		},
		"the base did not build": {
			base:  files{"a/kustomization.yaml": "resources: [j.yaml, gone.yaml]", "a/j.yaml": job("", "a")},
			edits: files{"a/kustomization.yaml": "resources: [j.yaml]", "a/j.yaml": job("", "b")}, says: "a did not build in the base",
		},
		"the base's settings were broken": {
			base:  files{".knvet.yaml": config("colour: red"), "j.yaml": job("", "a")},
			edits: files{".knvet.yaml": config(""), "j.yaml": job("", "b")}, says: "nothing is compared",
		},
	})
}

func TestPrunes(t *testing.T) {
	two := func(syncs ...string) files {
		return files{"c/sync.yaml": stream(syncs...), "a/claim.yaml": claim(""), "a/filler.yaml": filler, "b/another.yaml": another}
	}
	a, b := flux("a", "a", "prune: true"), flux("b", "b", "prune: true")
	move, leave := files{"a/claim.yaml": "", "b/claim.yaml": claim("")}, files{"a/claim.yaml": ""}
	only := func(sync string) files { return files{"c/sync.yaml": sync, "a/claim.yaml": "", "a/filler.yaml": ""} }
	const (
		lost       = "delete ConfigMap, delete PersistentVolumeClaim"
		finalizer  = "resources-finalizer.argocd.argoproj.io"
		foreground = "configsync.gke.io/deletion-propagation-policy: Foreground"
	)
	list := func(elements, spec string) string {
		return applicationSet("{list: {elements: ["+elements+"]}}", "{{app}}", spec)
	}
	runAll(t, map[string]scenario{
		"it leaves":               {base: two(a, b), edits: leave, findings: "destructive-prune", changes: "delete PersistentVolumeClaim"},
		"prune is off":            {base: two(flux("a", "a", "prune: false"), b), edits: leave},
		"it was marked":           {base: with(two(a, b), "a/claim.yaml", claim("kustomize.toolkit.fluxcd.io/prune: disabled")), edits: leave},
		"it moves between files":  {base: two(a, b), edits: files{"a/claim.yaml": "", "a/data/claim.yaml": claim("")}},
		"its file does not parse": {base: two(rootSync("a", ""), rootSync("b", "")), edits: files{"a/claim.yaml": claim("[")}, findings: "unparsable-file"},
		"it is now excluded":      {base: two(rootSync("a", ""), rootSync("b", "")), edits: files{".knvet.yaml": config("exclude: [claim.yaml]")}},
		"it is now ignored":       {base: two(a, b), edits: files{"a/claim.yaml": claim("kustomize.toolkit.fluxcd.io/ssa: Ignore")}},
		"its namespace becomes unknown": {
			base: two(flux("a", "a", unknown), b), edits: files{"a/claim.yaml": inNamespace("'${NS}'", claim(""))}, changes: "create PersistentVolumeClaim",
		},
		"it leaves an unknown namespace": {
			base: with(two(flux("a", "a", unknown), b), "a/claim.yaml", inNamespace("'${NS}'", claim(""))), edits: leave,
			findings: "destructive-prune", changes: "delete PersistentVolumeClaim",
		},
		"it stays in no namespace": {
			flags: []string{"--applier=helm"}, base: files{"claim.yaml": inNamespace("''", claim("")), "m.yaml": filler}, edits: files{"m.yaml": another},
			changes: "create ConfigMap, delete ConfigMap",
		},
		"it moves between syncs": {
			base: two(a, b), edits: move, findings: "destructive-prune", says: "moves from Kustomization flux-system/a to Kustomization flux-system/b",
			changes: "delete PersistentVolumeClaim, create PersistentVolumeClaim",
		},
		"the old sync waits for the new": {base: two(flux("a", "a", "prune: true, dependsOn: [{name: b}]"), b), edits: move},
		"the new sync waits for the old": {
			base: two(a, flux("b", "b", "prune: true, dependsOn: [{name: a}]")), edits: move,
			findings: "destructive-prune", changes: "delete PersistentVolumeClaim, create PersistentVolumeClaim",
		},
		"a Kustomization is removed": {base: two(a, b), edits: only(b), findings: "destructive-prune", changes: lost, says: "flux-system/a is removed"},
		"one that orphans":           {base: two(flux("a", "a", "prune: true, deletionPolicy: Orphan"), b), edits: only(b)},
		"one that does not prune, but deletes": {
			base: two(flux("a", "a", "prune: false, deletionPolicy: Delete"), b), edits: only(b), findings: "destructive-prune", changes: lost,
		},
		"one is renamed": {
			base: two(a, b), edits: files{"c/sync.yaml": stream(flux("z", "a", "prune: true"), b)}, findings: "destructive-prune",
			changes: lost + ", create ConfigMap, create PersistentVolumeClaim, create Kustomization",
		},
		"its parent prunes it": {
			base:  with(two(flux("top", "top", "prune: true")), "top/syncs.yaml", stream(a, b)),
			edits: files{"top/syncs.yaml": b, "a/claim.yaml": "", "a/filler.yaml": ""}, findings: "destructive-prune", changes: lost + ", delete Kustomization",
		},
		"its parent drops it, and its files stay": {
			base:  with(with(with(two(flux("top", "top", "prune: true")), "top/a.yaml", a), "top/b.yaml", b), "top/kustomization.yaml", "resources: [a.yaml, b.yaml]"),
			edits: files{"top/kustomization.yaml": "resources: [b.yaml]"}, findings: "unlisted-file destructive-prune",
			changes: lost + ", delete Kustomization", says: "flux-system/a is removed",
		},
		"it moves to another parent": {
			base:  with(with(two(flux("top", "top", "prune: true"), b), "top/a.yaml", a), "top/m.yaml", configMap("m", "")),
			edits: files{"top/a.yaml": "", "b/a.yaml": a}, findings: "destructive-prune", says: "moves from Kustomization flux-system/top",
			changes: "create ConfigMap, delete ConfigMap, create PersistentVolumeClaim, delete PersistentVolumeClaim, create Kustomization, delete Kustomization",
		},
		"its directory stays as a package": {
			base:  with(two(a, b), "a/kustomization.yaml", "resources: [claim.yaml, filler.yaml]"),
			edits: files{"c/sync.yaml": b}, findings: "destructive-prune", changes: lost,
		},
		"its whole cluster is removed": {
			base:  with(two(a), "d/sync.yaml", b),
			edits: only(""), findings: "destructive-prune", changes: lost,
		},
		"its parent does not": {
			base:  with(two(flux("top", "top", "prune: false")), "top/syncs.yaml", stream(a, b)),
			edits: files{"top/syncs.yaml": b, "a/claim.yaml": "", "a/filler.yaml": ""},
		},
		"a RootSync is removed":  {base: two(rootSync("a", ""), rootSync("b", "")), edits: only(rootSync("b", ""))},
		"one in the foreground":  {base: two(rootSync("a", foreground), rootSync("b", "")), edits: only(rootSync("b", "")), findings: "destructive-prune", changes: lost},
		"an Application":         {base: two(application("a", "", "automated: {prune: true}"), application("b", "", "")), edits: only(application("b", "", ""))},
		"one with the finalizer": {base: two(application("a", finalizer, ""), application("b", "", "")), edits: only(application("b", "", "")), findings: "destructive-prune", changes: lost},
		"a set drops an element": {
			base: two(list("{app: a}, {app: b}", "")), edits: only(list("{app: b}", "")), findings: "destructive-prune", changes: lost + ", update ApplicationSet",
		},
		"a set that preserves resources": {
			base:  two(list("{app: a}, {app: b}", "syncPolicy: {preserveResourcesOnDeletion: true}, ")),
			edits: only(list("{app: b}", "syncPolicy: {preserveResourcesOnDeletion: true}, ")), changes: "update ApplicationSet",
		},
		"a CRD leaves its objects": {
			base:  files{"c/sync.yaml": rootSync("a", ""), "a/crd.yaml": definition("widgetry", ""), "a/w.yaml": widget(1)},
			edits: files{"a/crd.yaml": ""}, findings: "removed-crd",
		},
		"a CRD arrives": {
			base:  files{"c/sync.yaml": rootSync("a", ""), "a/w.yaml": object("example.com/v1", "Widget", "blue", "")},
			edits: files{"a/crd.yaml": definition("widgets", "")}, changes: "create CustomResourceDefinition",
		},
	})
}

func TestOnlyNew(t *testing.T) {
	flags := []string{"--only-new"}
	service := func(ports string) string {
		return object("v1", "Service", "web, namespace: shop", "spec: {ports: ["+ports+"]}")
	}
	bad, syncs := configMap("bad", "colour: red"), stream(rootSync("a", ""), rootSync("b", ""))
	base := files{"c/sync.yaml": syncs, "a/bad.yaml": bad, "a/filler.yaml": filler, "b/another.yaml": another}
	generator := func(value string) string {
		return "configMapGenerator: [{name: m, literals: [a=" + value + "], options: {labels: {a: 'b c'}}}]"
	}
	runAll(t, map[string]scenario{
		"lines and files move":  {flags: flags, base: base, edits: files{"a/bad.yaml": "", "a/filler.yaml": stream(filler, bad)}},
		"to another sync":       {flags: flags, base: base, edits: files{"a/bad.yaml": "", "b/bad.yaml": bad}, changes: "create ConfigMap"},
		"a second fault is new": {flags: flags, base: base, edits: files{"a/bad.yaml": configMap("bad", "colour: red\nshape: round")}, findings: "unknown-field", changes: "update ConfigMap", says: "shape"},
		"one more of an unknown kind": {
			flags: []string{"--only-new", "--unknown-kinds=warn"}, findings: "unknown-kind", changes: "create Widget",
			base:  files{"c/sync.yaml": stream(flux("a", "a", "prune: true"), flux("b", "b", "prune: true")), "a/w.yaml": widget(1), "b/another.yaml": another},
			edits: files{"b/w.yaml": object("example.com/v1", "Widget", "red, namespace: shop", "")},
		},
		"another file is missing": {
			flags: flags, base: files{"a/kustomization.yaml": "resources: [x.yaml]"},
			edits: files{"a/kustomization.yaml": "resources: [y.yaml]"}, findings: "unchecked-sync kustomize-build",
		},
		"a list is reordered": {
			flags: flags, base: files{"s.yaml": service("{name: a, port: 0}, {name: b, port: 1}")},
			edits: files{"s.yaml": service("{name: b, port: 1}, {name: a, port: 0}")}, changes: "update Service",
		},
		"a generated name changes": {
			flags: flags, base: files{"a/kustomization.yaml": generator("x")}, edits: files{"a/kustomization.yaml": generator("y")}, changes: "create ConfigMap",
		},
	})
}
