package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/report/format"
)

func namesFor(t *testing.T, query string) (names []string) {
	t.Helper()
	topics, err := Find(query)
	require.NoError(t, err, query)
	for _, topic := range topics {
		names = append(names, topic.Name)
	}
	return names
}

func TestEveryCodeIsExplained(t *testing.T) {
	for _, span := range [][2]int{{1000, 1070}, {2001, 2017}, {9998, 9999}} {
		for number := span[0]; number <= span[1]; number++ {
			topics, err := Find(fmt.Sprint(number))
			require.NoError(t, err)
			var page strings.Builder
			require.NoError(t, Write(&page, topics, format.Options{}))
			assert.Contains(t, page.String(), fmt.Sprint("KNV", number))
			assert.Regexp(t, `(?s)A bad example.*knvet catches this beforehand|knvet cannot catch this beforehand\. \w`, page.String())
		}
	}
}

func TestTablesNameOnlyRulesThatExist(t *testing.T) {
	var ids, named []string
	for _, rule := range analysis.All() {
		ids = append(ids, string(rule.ID))
		assert.Equal(t, []string{string(rule.ID)}, namesFor(t, string(rule.ID)))
	}
	for id := range symptoms() {
		named = append(named, id)
	}
	named = slices.AppendSeq(named, maps.Keys(helmAndArgoSymptoms()))
	for _, code := range Codes() {
		if code.Main != "" {
			named = append(named, code.Main)
		}
	}
	for _, message := range Messages() {
		named = append(named, message.Rules...)
	}
	assert.Subset(t, ids, named)
}

// A page may say that knvet cannot catch an error only if no rule claims its words.
func TestNoMessageDeniesWhatARuleCatches(t *testing.T) {
	for _, message := range Messages() {
		assert.True(t, len(message.Rules) > 0 || message.Unseen != "", "%s needs a rule, or the reason why there is none", message.Phrases[0])
		for _, rule := range analysis.All() {
			if !message.General && slices.ContainsFunc(phrasesOf(rule),
				func(phrase string) bool { return hasAny(phrase, message.Phrases) }) {
				assert.Contains(t, message.Rules, string(rule.ID), message.Phrases[0])
			}
		}
	}
}

func TestPagesSayWhatARuleNeeds(t *testing.T) {
	for query, want := range map[string]string{
		"inventory policy prevented actuation": "knvet catches this beforehand, from the package and a snapshot",
		"KNV2006":                              "knvet catches this beforehand, from the package and a snapshot",
		"KNV1052":                              "knvet catches this beforehand, from the package alone",
		"gke-gvisor-cleanup":                   "runtimeClassName: gvisor",
		// What the reconciler prints leads to the rules that lead with another code.
		"KNV2009": "unserved-kind: ",
		"KNV2001": "byte-order-mark",
	} {
		topics, err := Find(query)
		require.NoError(t, err)
		var page strings.Builder
		require.NoError(t, Write(&page, topics, format.Options{}))
		assert.Contains(t, strings.Join(strings.Fields(page.String()), " "), want, query)
	}
}

func TestFindPrefersTheMostExactMatch(t *testing.T) {
	for query, want := range map[string][]string{
		"knv1052":        {"KNV1052"},
		"KNV-1052":       {"KNV1052"},
		"KNV 1052:":      {"KNV1052"},
		"1052, 1045":     {"KNV1052", "KNV1045"},
		"Unknown-Field":  {"unknown-field"},
		`- code: "2004"`: {"KNV2004"},

		"KNV2009: failed to apply Deployment.apps, shop/web: something new":                                                 {"KNV2009"},
		"KNV2009: failed to apply: .spec.replica: field not\n  declared in schema\n\nsee #knv2009":                          {`"field not declared in schema"`},
		`KNV2009: Service "web" is invalid: spec.ports: Required value`:                                                     {"invalid-value"},
		`KNV2009: pods "web" is forbidden: violates PodSecurity "baseline:latest"`:                                          {"pod-security"},
		"KNV2009: .spec.env: duplicate entries for key\nKNV2009: .data.a: expected string, got number":                      {"repeated-entry", "wrong-type"},
		`KNV2009: pods "web" is forbidden: exceeded quota: compute, requested: pods=1`:                                      {"resource-quota"},
		`pods "web" is forbidden: failed quota: compute: must specify limits.cpu for: web`:                                  {"resource-quota"},
		`KNV2009: admission webhook "validation.gatekeeper.sh" denied the request: [owner] none`:                            {"gatekeeper-constraint"},
		"template:3: rego_type_error: undefined function starts_with":                                                       {"gatekeeper-template"},
		`pods "web" is forbidden: status unknown for quota: compute, resources: pods`:                                       {`"status unknown for quota"`},
		"KNV1065: bad CRD: cannot unmarshal number\nsee #knv1065\nKNV1045: status":                                          {"KNV1065", "KNV1045"},
		"KNV2004: fatal: Server certificate verification failed.":                                                           {`"server certificate verification failed"`},
		"error: can’t adopt an object without the annotation config.k8s.io/owning-inventory":                                {`"can't adopt an object without the annotation"`},
		"message: 'Permission ''gkehub.features.create'' denied on projects/1052'":                                          {`"permission 'gkehub.features.create' denied"`},
		`executing "web/templates/a.yaml" at <.Values.x.y>: nil pointer evaluating interface {}.y`:                          {`"nil pointer evaluating"`},
		`Job/a/b dry-run failed (Invalid): Job.batch "b" is invalid: spec.template: field is immutable`:                     {"refused-update"},
		`post build failed for 'web': variable substitution failed: variable not set (strict mode): "X"`:                    {`"variable not set (strict mode)"`},
		"Namespace for web apps/v1, Kind=Deployment is missing.":                                                            {"no-namespace"},
		`Error: chart "web" version "9.9.9" not found in https://charts.example.com repository`:                             {"helm-render"},
		"resource :Namespace is not permitted in project retail":                                                            {"project-forbids"},
		"ComparisonError: Failed to load target state: apps/shpo: app path does not exist":                                  {"missing-path"},
		"ApplicationSet apps contains applications with duplicate name: shop":                                               {"invalid-application-set"},
		`KNV2009: rolebindings "rb" is forbidden: user "x" is attempting to grant RBAC permissions not currently held:`:     {"rbac-escalation"},
		`KNV2009: configmaps "a" is forbidden: User "x" cannot patch resource "configmaps"`:                                 {"forbidden-kind"},
		`admission webhook "warden-validating" denied the request: GKE Warden rejected the request`:                         {"autopilot-refusal"},
		`Violations details: {"[denied by autogke-disallow-privilege]":["container a is privileged"]}`:                      {"autopilot-refusal"},
		"Error creating: insufficient quota to match these scopes: [{PriorityClass In [system-node-critical]}]":             {"system-priority-quota"},
		`The order in patch list: [map[containerPort:53]] doesn't match $setElementOrder list: [map[containerPort:53]]`:     {`"the order in patch list"`},
		`KNV2009: Service "a" is invalid: spec.ports[0].nodePort: Invalid value: 30080: provided port is already allocated`: {"service-address-taken"},
		`pods "p" is forbidden: error looking up service account shop/nope: serviceaccount "nope" not found`:                {"missing-pod-reference"},
		`KNV2009: unknown resource type: "batch/v1beta1, Kind=CronJob"`:                                                     {"unserved-kind"},
		"KNV2009: invalid object: external dependency: /namespaces/shop/ConfigMap/a":                                        {"external-dependency"},
		"error KNV1067: no such field\n = more: knvet explain wrong-type":                                                   {"wrong-type"},
		"app.yaml:3:1: error repeated-key: a is written twice":                                                              {"repeated-key"},
	} {
		assert.Equal(t, want, namesFor(t, query), query)
	}
}

func TestUnknownInputGetsTheNearest(t *testing.T) {
	for query, want := range map[string]string{
		"KNV1071":                     "nearest: KNV1070 and KNV2001",
		"unknwon-field":               "did you mean unknown-field?",
		"my autoscaler sets replicas": "replicas-under-autoscaler",
		"port 1052 is shut":           "knvet rules lists the rules",
		"the cluster could not schedule another object today": "knvet rules lists the rules",
		" \n": "give a code",
	} {
		_, err := Find(query)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheCauseGoesBeforeWhatWrapsIt(t *testing.T) {
	const build = "kustomize build failed: accumulating resources: '../base' must resolve to a file: "
	for _, c := range []struct{ query, want string }{
		{build + "something new", `"kustomize build failed"`},
		{build + "failed to find unique target for patch Job.v1.batch/a.[noNs]", `"failed to find unique target for patch"`},
		{build + "yaml: line 3: did not find expected key", "unparsable-file"},
		{`admission webhook "check.example.com" denied the request: host is taken`, `"denied the request"`},
		{`admission webhook "validation.gatekeeper.sh" denied the request: [owner] none`, "gatekeeper-constraint"},
		{`failed calling webhook "check.example.com": context deadline exceeded`, `"failed calling webhook"`},
		{`error when creating "a.yaml": namespaces "shop" not found`, `"namespaces "..." not found"`},
		{`map: map[value:b] does not contain declared merge key: name`, `"does not contain declared merge key"`},
		{`Error: parse error at (web/templates/a.yaml:2): unexpected EOF`, `"parse error at ("`},
		{`executing "web/a.yaml" at <b64dec .x>: error calling b64dec: something new`, `"error calling "`},
		{`error calling include: no template "web.name" associated with template "gotpl"`,
			`"no template "..." associated with template"`},
	} {
		assert.Equal(t, []string{c.want}, namesFor(t, c.query), c.query)
	}
}

func TestEveryPhraseLeadsToItsMessage(t *testing.T) {
	for _, message := range Messages() {
		for _, phrase := range message.Phrases {
			query := "failed: " + strings.Replace(phrase, "*", "a", 1) + " here"
			assert.Contains(t, namesFor(t, query), messageTopic(message).Name, phrase)
		}
	}
}
