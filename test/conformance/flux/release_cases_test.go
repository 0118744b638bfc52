//go:build conformance

package flux

import "strings"

func inSpec(field string) edit { return edit{releaseFile, "  maxHistory: 3\n", "  " + field + "\n"} }

func inInstall(field string) edit {
	return edit{releaseFile, "install: {", "install: {" + field + ", "}
}

func inUpgrade(field string) edit {
	return edit{releaseFile, "upgrade: {", "upgrade: {" + field + ", "}
}

func addObject(object string) edit { return edit{templateFile, "", "---\n" + object + "\n"} }

func configMap(name, metadata string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + ", " + metadata + "}"
}

var (
	newVersion  = edit{chartFile, "1.0.0", "1.0.1"}
	newName     = edit{chartFile, "name: web", "name: site"}
	newSelector = []edit{
		{templateFile, "matchLabels:\n      app: web", "matchLabels:\n      app: site"},
		{templateFile, "labels:\n        app: web", "labels:\n        app: site"},
	}
	repeatedEnv  = edit{templateFile, "        env:\n", "        env:\n        - {name: MODE, value: other}\n"}
	hookTwin     = addObject(configMap("web-hook", ""))
	badTestHook  = addObject(configMap("Test", "annotations: {helm.sh/hook: test}"))
	noRenderers  = edit{releaseFile, "kind: Deployment", "kind: None"}
	versionLabel = edit{templateFile, "    app: web\n", "    app: web\n    chart: {{ .Chart.Version }}\n"}
	noValueFiles = edit{
		releaseFile, "      valuesFiles:\n      - ./charts/web/values.yaml\n      - ./charts/web/values-prod.yaml\n", "",
	}
)

var installs = []releaseCase{
	{"sound", "ready", nil},
	{"a repeated key", "fails", []edit{{templateFile, "    app: web\n", "    app: web\n    app: web\n"}}},
	{"a numeric key", "ready", []edit{addObject(configMap("a", "") + "\ndata: {5432: db}")}},
	{"no apiVersion", "fails", []edit{{hookFile, "apiVersion: v1\n", ""}}},
	{"an object twice", "fails", []edit{addObject(configMap("a", "")), addObject(configMap("a", ""))}},
	{"a hook's twin", "fails", []edit{hookTwin}},
	{"a bare yes for a boolean", "fails", []edit{{templateFile, "Token: false", "Token: yes"}}},
	{"a bare on for a text", "ready", []edit{{templateFile, "value: {{ .Values.mode }}", "value: on"}}},
	{"a bare date as a label", "fails", []edit{{templateFile, "    app: web\n", "    app: web\n    day: 2026-01-14\n"}}},
	{"a repeated env name", "fails", []edit{repeatedEnv}},
	{"a repeated env name, client-side", "ready", []edit{repeatedEnv, inInstall("serverSideApply: false")}},
	{"a faulty test", "ready", []edit{badTestHook}},
	{"a faulty test that is run", "fails", []edit{badTestHook, inSpec("test: {enable: true}")}},
	{"a faulty hook", "fails", []edit{{hookFile, "-hook", "-Hook"}}},
	{"a faulty hook that is off", "ready", []edit{{hookFile, "-hook", "-Hook"}, inInstall("disableHooks: true")}},
	{"another kind under crds", "ready", []edit{{"charts/web/crds/a.yaml", "", configMap("A", "")}}},
	{"a patch that matches nothing", "ready", []edit{noRenderers}},
	{"a patch that fails", "fails", []edit{{releaseFile, "op: add", "op: remove"}}},
	{"a long name", "fails", []edit{{releaseFile, "name: web", "name: " + strings.Repeat("w", 64)}}},
	{"a missing key of valuesFrom", "fails", []edit{{valuesFile, "tier:", "layer:"}}},
	{"a comma under a targetPath", "fails", []edit{{valuesFile, "front", "front,back"}}},
	{"a number under a targetPath", "fails", []edit{{valuesFile, "front", `"20260114"`}}},
	{"a second document of values", "ready", []edit{{valuesFile, "", "    ---\n    mode: other\n"}}},
	{"values against the schema", "fails", []edit{{valuesFile, "fast", "other"}}},
	{"a schema that is off", "ready", []edit{{valuesFile, "fast", "other"}, inInstall("disableSchemaValidation: true")}},
	{"a missing values file", "fails", []edit{{releaseFile, "values-prod", "values-test"}}},
	{"the version as a label", "ready", []edit{versionLabel, noValueFiles}},
	{"the version as a label, with valuesFiles", "fails", []edit{versionLabel}},
	{"an absolute path", "fails", []edit{{releaseFile, "chart: ./charts", "chart: /charts"}}},
	{"a missing chart", "fails", []edit{{releaseFile, "chart: ./charts/web", "chart: ./charts/site"}}},
}

var upgrades = []releaseCase{
	{"a value", "ready", []edit{{releaseFile, "replicas: 2", "replicas: 3"}}},
	{"a faulty value", "fails", []edit{{releaseFile, "port: 80", "port: 0"}}},
	{"a faulty value in a ConfigMap", "fails", []edit{{valuesFile, "64Mi", "256Mi"}}},
	{"a selector", "fails", append([]edit{newVersion}, newSelector...)},
	{"a selector of a renamed chart", "ready", append([]edit{newName}, newSelector...)},
	{"a renamed chart", "ready", []edit{newName}},
	{"a chart renamed in place", "ready", []edit{newName, inUpgrade("chartNameChangeStrategy: InPlaceUpdate")}},
	{"a renamed release", "ready", []edit{{releaseFile, "releaseName: web", "releaseName: site"}}},
	{"a renamed claim", "ready", []edit{newVersion, {templateFile, "-data", "-files"}}},
	{"a repeated env name", "fails", []edit{newVersion, repeatedEnv}},
	{"a repeated env name, client-side", "ready", []edit{newVersion, repeatedEnv, inUpgrade("serverSideApply: disabled")}},
	{"a removed release", "ready", []edit{{"apps/kustomization.yaml", "", "resources: [values.yaml]\n"}}},
}
