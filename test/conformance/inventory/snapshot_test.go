//go:build conformance

package inventory

import (
	"encoding/base64"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/conformance/cluster"
)

func contentOf(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func testSnapshot(t *testing.T, c *cluster.Cluster) {
	const password = "correct-horse"
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: $NS}, stringData: {password: " + password + "}}"

	t.Run("holds no secret and is the same each time", func(t *testing.T) {
		p := newPackage(t, c)
		manifests := []string{secret}
		for i := range 25 {
			manifests = append(manifests, configMap(fmt.Sprint("listed-", i), ""))
		}
		p.declare(manifests...)
		p.mustApply()
		p.install(configMap("unrelated", ""))
		text := contentOf(t, p.snapshot())
		assert.Contains(t, text, `password: ""`)
		assert.Contains(t, text, "name: listed-24\n")
		for _, absent := range []string{password, base64.StdEncoding.EncodeToString([]byte(password)), "unrelated"} {
			assert.NotContains(t, text, absent)
		}
		assert.Equal(t, text, contentOf(t, p.snapshot()))
		assert.Empty(t, p.predict().Findings)
	})

	t.Run("forbidden is not absent", func(t *testing.T) {
		p := newPackage(t, c)
		p.install(secret)
		p.declare(secret)
		predicted := p.vet(p.snapshot("--as", "nobody"))
		assert.Empty(t, predicted.errors())
		assert.True(t, mentions(predicted.of("unread-live-objects"), "Secret"))
		assert.True(t, mentions(predicted.of("unread-live-objects"), "Namespace"))
	})

	t.Run("a reconciler's rights", func(t *testing.T) {
		p := newPackage(t, c)
		p.install(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: sync, namespace: $NS},
  rules: [{apiGroups: [""], resources: [configmaps], verbs: ["*"]}]}`)
		p.install(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: sync, namespace: $NS},
  roleRef: {kind: Role, name: sync}, subjects: [{kind: ServiceAccount, name: ns-reconciler-$NS, namespace: config-management-system}]}`)
		p.declare(secret, configMap("a", ""))
		flags := []string{"--applier", "config-sync", "--namespace", p.namespace, "--sync-name", "repo-sync", "--exclude", "resourcegroup.yaml"}
		predicted := p.vet(p.snapshot(flags...), flags...)
		require.Len(t, predicted.Findings, 1)
		assert.True(t, mentions(predicted.of("forbidden-kind"), "secrets"))

		reconciler := p.expand("system:serviceaccount:config-management-system:ns-reconciler-$NS")
		unread := p.vet(p.snapshot(append(flags, "--as", reconciler)...), flags...).of("unread-live-objects")
		assert.True(t, mentions(unread, "Secret"), "the server forbids it too")
		assert.False(t, mentions(unread, "ConfigMap"))
	})

	t.Run("admission", func(t *testing.T) {
		p := newPackage(t, c)
		p.install("{apiVersion: v1, kind: LimitRange, metadata: {name: small, namespace: $NS}, spec: {limits: [{type: Container, max: {cpu: 1}}]}}")
		p.declare(configMap("a", ""))
		wanted := []string{"name: small"}
		if c.Release >= 30 {
			p.install(configMap("params", ""))
			p.install(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: any}, spec: {paramKind: {apiVersion: v1, kind: ConfigMap},
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [podtemplates]}]}, validations: [{expression: "true"}]}}`)
			p.install(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: any},
  spec: {policyName: any, validationActions: [Deny], paramRef: {name: params, parameterNotFoundAction: Allow}}}`)
			wanted = append(wanted, "policyName: any", "    name: params\n    namespace: "+p.namespace)
		}
		text := contentOf(t, p.snapshot())
		for _, part := range wanted {
			assert.Contains(t, text, part)
		}
	})
}
