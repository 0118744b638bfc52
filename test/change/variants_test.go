package change

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

func replicas(count string) string {
	const template = "{metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a}]}}"
	return object("v1", "ReplicationController", "web, namespace: shop",
		"spec: {replicas: "+count+", template: "+template+"}")
}

func policy(expression string) string {
	const group = "admissionregistration.k8s.io/v1"
	const rule = "{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [replicationcontrollers]}"
	return stream(
		object(group, "ValidatingAdmissionPolicy", "p",
			`spec: {validations: [{expression: "`+expression+`"}], matchConstraints: {resourceRules: [`+rule+"]}}"),
		object(group, "ValidatingAdmissionPolicyBinding", "p", "spec: {policyName: p, validationActions: [Deny]}"))
}

func service(name, port string) string {
	return object("v1", "Service", name+", namespace: shop", "spec: {type: NodePort, ports: [{"+port+"}]}")
}

// team is a variable that every sync of fluxVariants sets to teamValue.
const team, teamValue = "${TEAM}", "shop"

// variants holds the texts that each file may have, the sound one first. An empty one leaves the file out.
type variants map[string][]string

func fluxVariants() variants {
	const variables = "prune: true, postBuild: {substitute: {TEAM: " + teamValue + "}, " +
		"substituteFrom: [{kind: ConfigMap, name: vars}]}"
	vars := func(data string) string {
		return object("v1", "ConfigMap", "vars, namespace: flux-system", "data: {"+data+"}")
	}
	cluster := func(name, spec string) string {
		return stream(flux("infra", "infra/"+name, "prune: true"), flux("apps", "apps/"+name, variables+spec))
	}
	localChart := func(values string) string {
		return object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "queue, namespace: shop, labels: {team: '"+team+"'}",
			"spec: {interval: 1h, values: {"+values+"}, chart: {spec: {chart: charts/queue, "+
				"sourceRef: {kind: GitRepository, name: fleet, namespace: flux-system}}}}")
	}
	const label = "kind: Component\nlabels: [{pairs: {a: "
	const wait = "- {op: add, path: /spec/minReadySeconds, value: "
	return variants{
		"clusters/dev/syncs.yaml": {
			cluster("dev", ""), flux("infra", "infra/dev", "prune: true"),
			cluster("dev", ", components: [../../components/label]"),
		},
		"clusters/prod/syncs.yaml": {cluster("prod", ", components: [../../components/scale]")},
		"infra/dev/vars.yaml":      {vars("COUNT: '1'"), vars("COUNT: '-1'"), vars("OTHER: '1'")},
		"infra/prod/vars.yaml":     {vars("COUNT: '2'"), vars("COUNT: '-2'")},
		"infra/prod/policy.yaml":   {policy("true"), policy("object.spec.replicas > 5"), ""},
		"infra/prod/twin.yaml":     {"", claim("")},
		"infra/prod/port.yaml":     {"", service("other", "port: 80, nodePort: 30080")},
		"infra/prod/.sourceignore": {"", "vars.yaml"},
		"apps/base/kustomization.yaml": {
			"resources: [web.yaml, job.yaml, claim.yaml, port.yaml]", "resources: [web.yaml, job.yaml, port.yaml]",
		},
		"apps/base/web.yaml":   {replicas("${COUNT}"), replicas("-3")},
		"apps/base/job.yaml":   {job("", "a"), job("", "b"), "", inNamespace("'"+team+"'", job("", " a"))},
		"apps/base/claim.yaml": {claim("")},
		"apps/base/port.yaml": {
			service("web", "port: 80, nodePort: 30080"), service("'"+team+"'", "port: 0"),
			service("'"+team+".web'", "port: 80"), service("web", "name: '"+team+"', port: 80, colour: red"),
		},
		"apps/dev/kustomization.yaml":  {"resources: [../base, widget.yaml]", "resources: [widget.yaml]"},
		"apps/dev/widget.yaml":         {widget(3), widget(9)},
		"apps/prod/kustomization.yaml": {"resources: [../base, queue.yaml]"},
		"apps/prod/queue.yaml":         {localChart("port: 80"), localChart("port: 0"), localChart("")},

		"components/label/kustomization.yaml": {label + "b}}]", label + "b c}}]"},
		"components/scale/kustomization.yaml": {
			"kind: Component\npatches: [{path: patch.txt, target: {kind: ReplicationController}}]",
		},
		"components/scale/patch.txt": {wait + "1}", wait + "-1}"},
	}
}

func packageVariants() variants {
	const one = "resources: [widget.yaml, link.yaml]\ntransformers: [t.yaml]\n" +
		"configMapGenerator: [{name: m, namespace: shop, envs: [m.env]}]"
	const chart = "apiVersion: v2\nversion: 1.0.0\nname: "
	return variants{
		"README.md": {"a", "b"},
		".knvet.yaml": {
			config("ignore: [{rules: [unknown-field], name: odd, reason: old}]"), "", config("kubernetesVersion: '1.24'"),
		},
		"vendor/crd.yaml": {
			definition("widgets", "maximum: 5"), definition("widgets", "maximum: 1"), definition("widgets", ""), "",
		},
		"one/kustomization.yaml": {one, ""},
		"one/widget.yaml":        {widget(2), widget(7)},
		"one/m.env":              {"a=b", "a b=c", ""},
		"one/link.yaml":          {"-> ../shared/a.yaml", "-> ../shared/b.yaml"},
		"one/t.yaml":             {object("builtin", "PatchTransformer", "p", "path: p.txt\ntarget: {name: odd}")},
		"one/p.txt":              {"- {op: add, path: /data, value: {a: b}}", "- {op: add, path: /data, value: {a: 1}}"},
		"shared/a.yaml":          {configMap("odd", "colour: red"), configMap("odd", "")},
		"shared/b.yaml":          {configMap("odd", "immutable: 1")},
		"two/kustomization.yaml": {"resources: [m.yaml]"},
		"two/m.yaml":             {configMap("odd", "colour: red"), configMap("odd", ""), configMap("even", "colour: red")},
		"two/knvet.yaml":         {"", config("namespace: cart")},
		"loose.yaml":             {"", replicas("-9")},

		"charts/queue/Chart.yaml":          {chart + "queue"},
		"charts/queue/templates/port.yaml": {service("queue", `port: {{ required "no port" .Values.port }} `)},
		"charts/queue/templates/m.yaml":    {"", configMap("queue", "data: {a: 1}")},
		"charts/spare/Chart.yaml":          {chart + "spare"},
		"charts/spare/values.yaml":         {"suffix: a", "suffix: " + strings.Repeat("a", 55)},
		"charts/spare/templates/port.yaml": {service("'{{ .Release.Name }}-{{ .Values.suffix }}'", "port: 80")},
	}
}

func argoVariants() variants {
	project := func(namespace string) string {
		return object("argoproj.io/v1alpha1", "AppProject", "default, namespace: argocd",
			"spec: {sourceRepos: ['*'], destinations: [{name: '*', server: '*', namespace: '"+namespace+"'}]}")
	}
	const tenants = "{git: {repoURL: 'https://git.example.com/fleet', files: [{path: 'tenants/*.json'}]}}"
	return variants{
		"argocd/set.yaml":           {applicationSet(tenants, "argo/{{dir}}", "")},
		"argocd/project.yaml":       {project("*"), project("cart")},
		"tenants/a.json":            {`{"app": "a", "dir": "a"}`, `{"app": "a", "dir": "b"}`, ""},
		"tenants/b.json":            {`{"app": "b", "dir": "c"}`, `{"app": "b", "dir": "nowhere"}`},
		"argo/a/kustomization.yaml": {"resources: [job.yaml, claim.yaml]"},
		"argo/a/job.yaml":           {job("", "a"), job("", "b")},
		"argo/a/claim.yaml":         {claim("")},
		"argo/b/job.yaml":           {job("", "c")},
		"argo/c/m.yaml":             {filler, configMap("filler", "immutable: 1"), claim("")},
	}
}

// generator makes repositories with Flux, Argo CD, charts and plain packages, and changes to them.
type generator struct {
	*rand.Rand
	variants variants
	names    []string
}

func newGenerator(seed uint64) generator {
	all := fluxVariants()
	maps.Copy(all, packageVariants())
	maps.Copy(all, argoVariants())
	return generator{rand.New(rand.NewPCG(seed, 4)), all, slices.Sorted(maps.Keys(all))}
}

func (g generator) oneOf(texts []string) string { return texts[g.IntN(len(texts))] }

// repository picks at random for one file in the given number, and takes the sound text for the rest.
func (g generator) repository(oneIn int) files {
	repository := files{}
	for _, name := range g.names {
		repository[name] = g.variants[name][0]
		if g.IntN(oneIn) == 0 {
			repository[name] = g.oneOf(g.variants[name])
		}
	}
	return withoutEmpty(repository)
}

// edited changes, adds or deletes one file.
func (g generator) edited(repository files) files {
	for {
		name := g.oneOf(g.names)
		if text := g.oneOf(g.variants[name]); text != repository[name] {
			return withoutEmpty(with(repository, name, text))
		}
	}
}

func withoutEmpty(repository files) files {
	maps.DeleteFunc(repository, func(_, text string) bool { return text == "" })
	return repository
}

// difference holds the files that are not the same in head, for a failure's message.
func difference(base, head files) files {
	changed := maps.Clone(head)
	for name, text := range base {
		if changed[name] = head[name]; head[name] == text {
			delete(changed, name)
		}
	}
	return changed
}
