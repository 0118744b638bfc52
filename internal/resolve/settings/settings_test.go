package settings

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
)

const knvet = "apiVersion: fn.kpt.dev/v1alpha1\nkind: Knvet\nspec:\n"

// everySetting is a config as users store it. It must keep loading in every release.
const everySetting = knvet + `
  applier: kpt
  kubernetesVersion: 1.30
  apis: [resource.k8s.io/v1beta2]
  featureGates: [ImageVolume=true]
  sourceFormat: unstructured
  namespace: shop
  syncName: fleet
  clusters: [east, west]
  threshold: 500
  serverSide: true
  inventoryPolicy: adopt
  crds: [crds, more]
  unknownKinds: error
  live: live.yaml
  nodeVersion: v1.29.8-gke.1211000
  gkeFeatures: [autopilot, kms]
  exclude: ["*.{tpl,j2}.yaml", vendor]
  failOn: warning
  buildTimeout: 30s
  values: [prod.yaml]
  podSecurityDefault: baseline
  kustomizeRole: validator
`

const everyKey = `kind: ConfigMap
data: {applier: kpt, kubernetes-version: "1.30", source-format: unstructured, namespace: shop, sync-name: fleet,
  apis: resource.k8s.io/v1beta2, feature-gates: ImageVolume=true,
  clusters: "east, west", threshold: "500", server-side: "true", inventory-policy: adopt, crds: "crds,more,",
  unknown-kinds: error, live: live.yaml, node-version: 1.29.8-gke.1211000, gke-features: "autopilot,kms",
  exclude: "*.{tpl,j2}.yaml,vendor", fail-on: warning, build-timeout: 30s, values: prod.yaml, pod-security-default: baseline, kustomize-role: validator}`

func load(text string) (Settings, error) {
	var s Settings
	root, _, err := tree.Parse([]byte(text), tree.YAML11)
	if err == nil {
		err = s.Load(Config{Object: root, Dir: "pkg", File: "knvet.yaml", Line: 1})
	}
	return s, err
}

func TestBothConfigsSpellEverySetting(t *testing.T) {
	typed, err := load(everySetting)
	require.NoError(t, err)
	plain, err := load(everyKey)
	require.NoError(t, err)
	assert.Equal(t, typed, plain)
	for _, d := range Definitions {
		assert.Contains(t, everySetting, " "+d.Field()+":")
	}
	assert.Equal(t, release.Minor(30).Version(), *typed.KubernetesVersion, "a bare 1.30 is not 1.3")
	assert.Equal(t, []string{filepath.Join("pkg", "crds"), filepath.Join("pkg", "more")}, typed.CRDs)
	assert.Len(t, typed.Exclude, 2)
}

func TestBadSettingsSayWhatIsAllowed(t *testing.T) {
	for text, want := range map[string]string{
		knvet + "  sourceFormt: hierarchy":            "did you mean sourceFormat?",
		knvet + "  fail-on: never":                    "did you mean failOn?",
		"kind: ConfigMap\ndata: {failOn: never}":      "did you mean fail-on?",
		"kind: ConfigMap\nspec: {failOn: never}":      "under data",
		knvet + "  applier: argo":                     "not one of argocd, config-sync",
		knvet + "  kubernetesVersion: 1.23":           "1.24 to 1.37",
		knvet + "  kubernetesVersion: latest":         "1.24 to 1.37",
		knvet + "  threshold: -1":                     "not a whole number",
		knvet + "  serverSide: maybe":                 "neither true nor false",
		knvet + "  namespace: [a]":                    "a list is not allowed",
		knvet + "  gkeFeatures: [none, kms]":          "cannot stand beside",
		knvet + "  exclude: ['[']":                    "not a valid glob",
		knvet + "  - applier":                         "spec is a list",
		knvet + "data: {}":                            "under spec",
		"kind: Knvet\napiVersion: v1":                 "fn.kpt.dev/v1alpha1",
		"kind: KnVet\nspec: {}":                       `not from kind "KnVet"`,
		knvet + "  ignore: [{rules: [KNV1052]}]":      "reason must say why",
		knvet + "  severity: {unknown-kind: warming}": "did you mean warning?",
	} {
		_, err := load(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestGlobs(t *testing.T) {
	top, err := filepath.Abs("repo")
	require.NoError(t, err)
	for pattern, want := range map[string]bool{
		"*.yaml": true, "vendor": true, "vendor/": true, "./vendor/**": true, "vendor/*/a.yaml": true, "**/a.yaml": true,
		"pkg/vendor/chart": true, "vendor/*.yaml": false, "chart/a.yaml": false, "vend": false, "*.json": false,
	} {
		globs, err := Value{Items: []string{pattern}, Dir: top}.globs()
		require.NoError(t, err)
		assert.Equal(t, want, source.MatchAny(globs, "vendor/chart/a.yaml", filepath.Join(top, "pkg/vendor/chart/a.yaml")), pattern)
	}
}

// FuzzLoad checks that a config is refused or gives settings that can be used.
func FuzzLoad(f *testing.F) {
	f.Add(everySetting)
	f.Add(everyKey)
	f.Add(knvet + "  ignore:\n  - {rules: [KNV1052], files: [a/**], kind: Pod, name: x, reason: why}\n  severity: {KNV1021: error}\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := load(text)
		if err != nil {
			return
		}
		require.GreaterOrEqual(t, s.Threshold, 0)
		if s.KubernetesVersion != nil {
			require.NoError(t, s.KubernetesVersion.Check())
		}
		source.MatchAny(s.Exclude, "a/b.yaml", "/a/b.yaml")
	})
}
