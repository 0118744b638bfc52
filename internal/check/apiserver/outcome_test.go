package apiserver

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// In a manifest of these tests, <A|B> is A in the one that was applied last, and B now.
var alternatives = regexp.MustCompile(`<([^|]*)\|([^>]*)>`)

func changeOf(t *testing.T, manifest string, serverSide bool) (Request, Live) {
	t.Helper()
	request, last := requestFor(t, 34, alternatives.ReplaceAllString(manifest, "$2")), requestFor(t, 34, alternatives.ReplaceAllString(manifest, "$1"))
	request.ServerSide = serverSide
	return request, Live{GVK: last.GVK, Object: last.Object, Applied: true}
}

func TestChangesThatDoNotArrive(t *testing.T) {
	secret := func(fields string) string { return manifestOf("v1", "Secret", fields) }
	const ports = "POD.containers[0].ports"
	for _, c := range []struct{ name, manifest, clientSide, serverSide, says string }{
		{"key of stringData", secret("stringData: {<old|new>: hunter2}"), "Ineffective stringData", "Ineffective stringData", `"old" is no longer in stringData`},
		{"key of data", secret("data: {<old|new>: YQ==}"), "", "", ""},
		{"key that moves to data", secret("<stringData|data>: {a: YQ==}"), "", "", ""},
		{"value of stringData", secret("stringData: {a: <b|hunter2>}"), "", "", ""},
		{"account", podSpecOf("<serviceAccountName: a,|>"), "Ineffective POD.serviceAccountName", "Ineffective POD.serviceAccountName", "write serviceAccountName: default"},
		{"empty account", podSpecOf(`serviceAccountName: <a|"">,`), "Ineffective POD.serviceAccountName", "Ineffective POD.serviceAccountName", "write serviceAccountName: default"},
		{"another account", podSpecOf("serviceAccountName: <a|b>,"), "", "", ""},
		{"deprecated account", podSpecOf("serviceAccount: <a|b>,"), "Ineffective POD.serviceAccount", "Ineffective POD.serviceAccount", `would be "a" in the live object, not "b"`},
		{"egress that is added", manifestOf("networking.k8s.io/v1", "NetworkPolicy", "spec: {podSelector: {}<|, egress: [{}]>}"), "Ineffective spec.egress", "Ineffective spec.egress", "would have no effect"},
		{"egress that is removed", manifestOf("networking.k8s.io/v1", "NetworkPolicy", "spec: {podSelector: {}<, egress: [{}]|>}"), "Ineffective spec", "Ineffective spec", "no egress at all"},
		{"headless", serviceOf("<clusterIP: None,|> ports: [{port: 80}]"), "Ineffective spec.clusterIP", "Ineffective spec.clusterIP", "cannot gain an address"},
		{"allocated values", serviceOf("type: NodePort, <clusterIP: 10.0.0.9,|> ports: [{port: 80<, nodePort: 30080|>}]"), "", "", ""},
		{"default that the server chose", podSpecOf("containers: [{name: c, image: 'i:<latest|1>'}]"), "", "", ""},
		{"field that returns to its default", workloadOf("Deployment", "<replicas: 3,|>", "<dnsPolicy: Default,|>"), "", "", ""},
		{"quantity spelt otherwise", containerOf("resources: {limits: {cpu: <1|2000m>}}"), "", "", ""},
		{"second protocol", containerOf("ports: [{containerPort: 53}<|, {containerPort: 53, protocol: UDP}>]"), "Ineffective " + ports + "[0]", "", "by containerPort alone"},
		{"one protocol less", containerOf("ports: [{containerPort: 53, protocol: TCP}<, {containerPort: 53, protocol: UDP}|>]"), "Ineffective " + ports + "[0]", "", "would be missing"},
		{"patch out of order", containerOf("ports: [{containerPort: 53<, hostPort: 53|>}, {containerPort: 80<, hostPort: 80|>}, {containerPort: 53, protocol: UDP<, hostPort: 53|>}]"), "Immutable " + ports, "", `two have "53"`},
		{"dropped field", containerOf("<|lifecycle: {stopSignal: SIGQUIT}>"), "Dropped POD.containers[0].lifecycle.stopSignal", "Dropped POD.containers[0].lifecycle.stopSignal", ""},
	} {
		for serverSide, want := range map[bool]string{false: c.clientSide, true: c.serverSide} {
			verdict := Update(changeOf(t, c.manifest, serverSide))
			words := wordsOf(verdict.Faults)
			assert.Empty(t, verdict.Unchecked, c.name)
			assert.Equal(t, want, strings.Join(placesOf(verdict.Faults), "; "), "%s, server-side %t: %s", c.name, serverSide, words)
			if assert.NotContains(t, words, "hunter2"); want != "" {
				assert.Contains(t, words, c.says, c.name)
			}
		}
	}
}

func TestAppliersThatWorkAroundAMerge(t *testing.T) {
	request, live := changeOf(t, manifestOf("v1", "Secret", "stringData: {<old|new>: a}"), true)
	live.FoldsStringData = true
	assert.Empty(t, Update(request, live).Faults)
	assert.Equal(t, map[string]any{"new": "YQ=="}, Stored(request, live)["data"])

	request, live = changeOf(t, manifestOf("v1", "Secret", "stringData: {<old|new>: a}"), false)
	request.Replace = true
	assert.Empty(t, Update(request, live).Faults)
	assert.Equal(t, map[string]any{"new": "YQ=="}, Stored(request, live)["data"])
}

func TestWhatAnotherManagerOwnsStays(t *testing.T) {
	const own = `{manager: kubectl, operation: Apply, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:stringData": {"f:old": {}}}}`
	const other = `{manager: rotator, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:%s": {}}}}`
	request := requestFor(t, 34, manifestOf("v1", "Secret", "stringData: {new: a}"))
	for key, want := range map[string][]string{"old": nil, "theirs": {"Ineffective stringData"}} {
		// As in a snapshot, the values are blank.
		live := requestFor(t, 34, "{apiVersion: v1, kind: Secret, data: {old: '', theirs: ''}, metadata: {name: a, managedFields: ["+own+", "+fmt.Sprintf(other, key)+"]}}")
		assert.Equal(t, want, placesOf(Update(request, Live{GVK: live.GVK, Object: live.Object, Managers: []string{"kubectl"}}).Faults), key)
	}
}

func TestAnUpdateThatCannotBeWorkedOutSaysWhy(t *testing.T) {
	request, live := changeOf(t, workloadOf("Deployment", "replicas: <many|2>,", ""), true)
	assert.Contains(t, Update(request, live).Unchecked, "the live object does not fit")
}
