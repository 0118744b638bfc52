package input

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/fakecluster"
)

func TestASnapshotHoldsWhatAdmissionNeeds(t *testing.T) {
	status, stored, stderr := record(t, fakecluster.Cluster{Objects: []string{
		shop,
		"{apiVersion: v1, kind: ResourceQuota, metadata: {name: cap, namespace: shop}, spec: {hard: {services: 3}}, status: {used: {services: 3}}}",
		"{apiVersion: v1, kind: ResourceQuota, metadata: {name: elsewhere, namespace: lab}, spec: {hard: {services: 0}}}",
		"{apiVersion: v1, kind: Service, metadata: {name: taken, namespace: lab}, spec: {ports: [{port: 80}]}}",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: synced-and-unread, namespace: lab}}",
		`{apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {name: config, namespace: gatekeeper-system},
  spec: {sync: {syncOnly: [{group: "", version: v1, kind: Service}, {group: "", version: v1, kind: ConfigMap}]}}}`,
		`{apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {name: freename}, spec: {crd: {spec: {names: {kind: FreeName}}},
  targets: [{rego: "package a\nviolation[{\"msg\": \"taken\"}] { data.inventory.namespace.lab.v1.Service[input.review.name] }"}]}}`,
		"{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: FreeName, metadata: {name: services}}",
		`{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: ports},
  spec: {rules: [{name: tls, match: {resources: {kinds: [Service]}},
    validate: {failureAction: Enforce, pattern: {spec: {ports: [{port: 443}]}}}}]}}`,
		`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: fill}}`,
	}}, "{apiVersion: v1, kind: Service, metadata: {name: taken, namespace: shop}, spec: {ports: [{port: 80}]}}")
	require.Zero(t, status, stderr)
	assert.Contains(t, stored, "name: fill")
	assert.NotRegexp(t, "elsewhere|synced-and-unread", stored)

	_, stdout, _ := run("", "vet", "--applier", "server", "--live", "live.yaml", "-o", "short", "pkg")
	assert.Contains(t, stdout, "exceeds ResourceQuota cap")
	assert.Contains(t, stdout, "the constraint services (FreeName) denies Service taken")
	assert.Regexp(t, "error KNV2009: .*ClusterPolicy ports", stdout)
}
