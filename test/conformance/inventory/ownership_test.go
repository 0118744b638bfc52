//go:build conformance

package inventory

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/conformance/cluster"
)

var policies = []string{"strict", "adopt", "force-adopt"}

// owners holds the live annotations of an object, by its name.
var owners = map[string]string{
	"same": "config.k8s.io/owning-inventory: own", "unowned": "",
	"other": "config.k8s.io/owning-inventory: theirs", "blank": `config.k8s.io/owning-inventory: ""`,
}

func mentions(findings []finding, text string) bool {
	return slices.ContainsFunc(findings, func(f finding) bool { return strings.Contains(f.Message, text) })
}

func testAdoption(t *testing.T, c *cluster.Cluster) {
	skips := 0
	for _, policy := range policies {
		t.Run(policy, func(t *testing.T) {
			p := newPackage(t, c)
			manifests := []string{configMap("new", "")}
			for name, owner := range owners {
				p.install(configMap(name, owner))
				manifests = append(manifests, configMap(name, ""), configMap("after-"+name, dependsOn(name)))
			}
			p.declare(manifests...)
			predicted := p.predict("--inventory-policy", policy)
			did := p.apply("--inventory-policy", policy)
			require.Len(t, did.status, len(manifests), did.output)
			assert.Zero(t, did.exit)
			assert.ElementsMatch(t, predicted.Findings, predicted.of("cannot-adopt"))
			for key, status := range did.status {
				name := strings.TrimPrefix(key, "apply ConfigMap/")
				assert.Equal(t, status == "Skipped", mentions(predicted.Findings, p.namespace+"/"+name), "%s: %s", key, status)
				if status == "Skipped" {
					skips++
				}
			}
		})
	}
	assert.Equal(t, 10, skips, "five cells of the table, each with a dependent")

	t.Run("changed id", func(t *testing.T) {
		p := newPackage(t, c)
		p.declare(configMap("a", ""))
		p.mustApply()
		assert.Empty(t, p.predict().Findings)
		p.identify("fresh")
		predicted := p.predict()
		assert.Len(t, predicted.Findings, 1)
		assert.Len(t, predicted.of("changed-inventory-id"), 1)
		assert.Contains(t, p.apply().output, "doesn't match provided id")
	})

	t.Run("missing namespace", func(t *testing.T) {
		p := newPackage(t, c)
		p.declare("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: nowhere}}")
		assert.Len(t, p.predict().of("missing-namespace"), 1)
		assert.Contains(t, p.apply().reason["apply ConfigMap/a"], `"nowhere" not found`)
	})
}

func testPruning(t *testing.T, c *cluster.Cluster) {
	for _, policy := range policies {
		t.Run(policy, func(t *testing.T) {
			p := newPackage(t, c)
			manifests := []string{configMap("stays", "")}
			for name := range owners {
				manifests = append(manifests, configMap(name, ""))
			}
			p.declare(manifests...)
			p.mustApply("--server-side", "--field-manager", "conformance")
			for name, owner := range owners {
				p.install(configMap(name, owner))
			}
			p.declare(manifests[0])
			predicted := p.predict("--inventory-policy", policy)
			did := p.apply("--inventory-policy", policy)
			for name := range owners {
				status := did.status["prune ConfigMap/"+name]
				require.NotEmpty(t, status, did.output)
				assert.Equal(t, status == "Skipped", mentions(predicted.of("cannot-prune"), p.namespace+"/"+name), "%s: %s", name, status)
			}
		})
	}

	t.Run("blocked and destructive", func(t *testing.T) {
		p := newPackage(t, c)
		namespace := func(name, annotations string) string {
			return "{apiVersion: v1, kind: Namespace, metadata: {name: $NS-" + name + ", annotations: {" + annotations + "}}}"
		}
		const keep = "cli-utils.sigs.k8s.io/on-remove: keep"
		staying := []string{configMap("waiter", dependsOn("target")), strings.Replace(configMap("tenant", ""), "$NS", "$NS-used", 1)}
		p.declare(append(staying, configMap("target", ""), namespace("used", ""), namespace("doomed", ""), namespace("kept", keep),
			namespace("held", ""), strings.Replace(configMap("keeper", keep), "$NS", "$NS-held", 1))...)
		p.mustApply()
		p.declare(staying...)
		predicted, did := p.predict(), p.apply()
		for _, name := range []string{"used", "doomed", "kept", "held"} {
			name = p.namespace + "-" + name
			status := did.status["prune Namespace/"+name]
			require.NotEmpty(t, status, did.output)
			assert.Equal(t, status == "Successful", mentions(predicted.of("destructive-prune"), name), "%s: %s", name, status)
		}
		assert.Len(t, predicted.of("destructive-prune"), 1)
		assert.Len(t, predicted.errors(), 2)
		for _, name := range []string{"waiter", "tenant"} {
			assert.Contains(t, did.reason["apply ConfigMap/"+name], "dependency scheduled for delete")
			assert.True(t, mentions(predicted.of("blocked-prune"), "/"+name), name)
		}
	})
}

func testOrdering(t *testing.T, c *cluster.Cluster) {
	mutation := func(ref, source, target, token string) []string {
		text := "[{sourceRef: {kind: ConfigMap, name: b" + ref + "}, sourcePath: '" + source + "', targetPath: '" + target + "', token: '" + token + "'}]"
		return []string{configMap("a", `config.kubernetes.io/apply-time-mutation: "`+text+`"`), configMap("b", "")}
	}
	const inNamespace = ", namespace: $NS"
	for name, test := range map[string]struct {
		manifests []string
		// rule is empty if all goes well, and says is kpt's complaint.
		rule, says string
	}{
		"sound":             {manifests: []string{configMap("a", dependsOn("b")), configMap("b", "")}},
		"external":          {[]string{configMap("a", dependsOn("b"))}, "external-dependency", "external dependency"},
		"cycle":             {[]string{configMap("a", dependsOn("b")), configMap("b", dependsOn("a"))}, "dependency-cycle", "cyclic dependency"},
		"trailing comma":    {[]string{configMap("a", `config.kubernetes.io/depends-on: "/namespaces/$NS/ConfigMap/b,"`), configMap("b", "")}, "malformed-dependency", "expected 3 or 5 fields"},
		"live-only source":  {manifests: mutation(inNamespace, "$.metadata.uid", "$.data.mode", "")},
		"source unplaced":   {mutation("", "$.data.mode", "$.data.mode", ""), "external-dependency", "external dependency"},
		"no such source":    {mutation(inNamespace, "$.data.speed", "$.data.mode", ""), "mutation-source", "expected 1 match"},
		"no such target":    {mutation(inNamespace, "$.data.mode", "$.data.speed", ""), "mutation-target", "expected 1 match"},
		"token in a string": {manifests: mutation(inNamespace, "$.data.mode", "$.data.mode", "as")},
		"token in a map":    {mutation(inNamespace, "$.data.mode", "$.data", "as"), "mutation-target", "expected string"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPackage(t, c)
			p.declare(test.manifests...)
			predicted, did := p.predict(), p.apply()
			if test.rule == "" {
				assert.Empty(t, predicted.Findings)
				assert.Zero(t, did.exit, did.output)
				return
			}
			assert.Len(t, predicted.Findings, 1)
			assert.Len(t, predicted.of(test.rule), 1)
			assert.NotZero(t, did.exit)
			assert.Contains(t, did.output, test.says)
		})
	}
}
