package change

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/test/gitrepo"
)

var seeds = flag.Uint64("seeds", 30, "how many random changes to try")

func replicas(count string) string {
	return object("v1", "ReplicationController", "web, namespace: shop",
		"spec: {replicas: "+count+", template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a}]}}}")
}

func policy(expression string) string {
	const group = "admissionregistration.k8s.io/v1"
	return stream(
		object(group, "ValidatingAdmissionPolicy", "p", "spec: {validations: [{expression: \""+expression+"\"}], "+
			"matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [replicationcontrollers]}]}}"),
		object(group, "ValidatingAdmissionPolicyBinding", "p", "spec: {policyName: p, validationActions: [Deny]}"))
}

// variants holds the texts that each file may have, the sound one first. An empty one leaves the file out.
func variants() map[string][]string {
	const variables = "prune: true, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}"
	vars := func(data string) string {
		return object("v1", "ConfigMap", "vars, namespace: flux-system", "data: {"+data+"}")
	}
	cluster := func(name, apps string) string { return stream(flux("infra", "infra/"+name, "prune: true"), apps) }
	set := applicationSet("{git: {repoURL: 'https://git.example.com/fleet', files: [{path: 'tenants/*.json'}]}}", "argo/{{dir}}", "")
	return map[string][]string{
		"README.md": {"a", "b"},
		".knvet.yaml": {
			config("ignore: [{rules: [unknown-field], name: odd, reason: old}]"), "", config("kubernetesVersion: '1.24'"),
		},
		"clusters/dev/syncs.yaml": {
			cluster("dev", flux("apps", "apps/dev", variables)), flux("infra", "infra/dev", "prune: true"),
			cluster("dev", flux("apps", "apps/dev", variables+", components: [../../components/label]")),
		},
		"clusters/prod/syncs.yaml":            {cluster("prod", flux("apps", "apps/prod", variables+", components: [../../components/scale]"))},
		"infra/dev/vars.yaml":                 {vars("N: '1'"), vars("N: '-1'"), vars("M: '1'")},
		"infra/prod/vars.yaml":                {vars("N: '2'"), vars("N: '-2'")},
		"infra/prod/policy.yaml":              {policy("true"), policy("object.spec.replicas > 5"), ""},
		"infra/prod/twin.yaml":                {"", claim("")},
		"infra/prod/.sourceignore":            {"", "vars.yaml"},
		"apps/base/kustomization.yaml":        {"resources: [web.yaml, job.yaml, claim.yaml]", "resources: [web.yaml, job.yaml]"},
		"apps/base/web.yaml":                  {replicas("${N}"), replicas("-3")},
		"apps/base/job.yaml":                  {job("", "a"), job("", "b"), ""},
		"apps/base/claim.yaml":                {claim("")},
		"apps/dev/kustomization.yaml":         {"resources: [../base, widget.yaml]", "resources: [widget.yaml]"},
		"apps/dev/widget.yaml":                {widget(3), widget(9)},
		"apps/prod/kustomization.yaml":        {"resources: [../base]"},
		"components/label/kustomization.yaml": {"kind: Component\nlabels: [{pairs: {a: b}}]", "kind: Component\nlabels: [{pairs: {a: b c}}]"},
		"components/scale/kustomization.yaml": {"kind: Component\npatches: [{path: patch.txt, target: {kind: ReplicationController}}]"},
		"components/scale/patch.txt":          {"- {op: add, path: /spec/minReadySeconds, value: 1}", "- {op: add, path: /spec/minReadySeconds, value: -1}"},
		"vendor/crd.yaml":                     {definition("widgets", "maximum: 5"), definition("widgets", "maximum: 1"), definition("widgets", ""), ""},
		"one/kustomization.yaml":              {"resources: [widget.yaml, link.yaml]\nconfigMapGenerator: [{name: m, namespace: shop, envs: [m.env]}]\ntransformers: [t.yaml]", ""},
		"one/widget.yaml":                     {widget(2), widget(7)},
		"one/m.env":                           {"a=b", "a b=c", ""},
		"one/link.yaml":                       {"-> ../shared/a.yaml", "-> ../shared/b.yaml"},
		"one/t.yaml":                          {object("builtin", "PatchTransformer", "p", "path: p.txt\ntarget: {name: odd}")},
		"one/p.txt":                           {"- {op: add, path: /data, value: {a: b}}", "- {op: add, path: /data, value: {a: 1}}"},
		"shared/a.yaml":                       {configMap("odd", "colour: red"), configMap("odd", "")},
		"shared/b.yaml":                       {configMap("odd", "immutable: 1")},
		"two/kustomization.yaml":              {"resources: [m.yaml]"},
		"two/m.yaml":                          {configMap("odd", "colour: red"), configMap("odd", ""), configMap("even", "colour: red")},
		"two/knvet.yaml":                      {"", config("namespace: cart")},
		"argocd/set.yaml":                     {set},
		"tenants/a.json":                      {`{"app": "a", "dir": "a"}`, `{"app": "a", "dir": "b"}`, ""},
		"tenants/b.json":                      {`{"app": "b", "dir": "c"}`, `{"app": "b", "dir": "nowhere"}`},
		"argo/a/kustomization.yaml":           {"resources: [job.yaml, claim.yaml]"},
		"argo/a/job.yaml":                     {job("", "a"), job("", "b")},
		"argo/a/claim.yaml":                   {claim("")},
		"argo/b/job.yaml":                     {job("", "c")},
		"argo/c/m.yaml":                       {filler, configMap("filler", "immutable: 1"), claim("")},
		"argocd/project.yaml": {
			object("argoproj.io/v1alpha1", "AppProject", "default, namespace: argocd", "spec: {sourceRepos: ['*'], destinations: [{name: '*', server: '*', namespace: '*'}]}"),
			object("argoproj.io/v1alpha1", "AppProject", "default, namespace: argocd", "spec: {sourceRepos: ['*'], destinations: [{name: '*', server: '*', namespace: cart}]}"),
		},
		"loose.yaml": {"", replicas("-9")},
	}
}

func randomChange(random *rand.Rand) (base, head files) {
	all, base := variants(), files{}
	names := slices.Sorted(maps.Keys(all))
	for _, name := range names {
		if base[name] = all[name][0]; random.IntN(8) == 0 {
			base[name] = all[name][random.IntN(len(all[name]))]
		}
	}
	head = maps.Clone(base)
	for edits := 1 + random.IntN(2); edits > 0; {
		name := names[random.IntN(len(names))]
		if text := all[name][random.IntN(len(all[name]))]; text != head[name] {
			head[name], edits = text, edits-1
		}
	}
	for _, side := range []files{base, head} {
		maps.DeleteFunc(side, func(_, text string) bool { return text == "" })
	}
	return base, head
}

// --only-new shows a part of the full run, and hides no fault of a kind that the base lacks.
func TestOnlyNewIsTheFullRunMinusTheBase(t *testing.T) {
	var withFindings uint64
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			base, head := randomChange(rand.New(rand.NewPCG(seed, 4)))
			gitrepo.Enter(t, base)
			before := vet(t, "./...")
			gitrepo.Write(t, head)
			full := vet(t, "--base", "main", "./...")
			fresh := vet(t, "--base", "main", "--only-new", "./...")
			maps.DeleteFunc(head, func(name, text string) bool { return base[name] == text })

			assert.Subset(t, full.Findings, fresh.Findings, head)
			assert.Equal(t, full.Changes, fresh.Changes, head)
			for _, f := range full.Findings {
				wasThere := slices.ContainsFunc(before.Findings, func(old finding) bool { return old.Rule == f.Rule })
				if !wasThere {
					assert.Contains(t, fresh.Findings, f, head)
				}
			}
			withFindings += uint64(min(len(fresh.Findings), 1))
		})
	}
	assert.Greater(t, withFindings, *seeds/5)
}
