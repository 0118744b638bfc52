package apiserver

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/tree"
)

func customTree(t testing.TB, text string) *tree.Node {
	t.Helper()
	root, _, err := tree.Parse([]byte(text), tree.YAML11)
	require.NoError(t, err)
	return root
}

// kilns returns the test's CRD, with pairs of old and new text replaced.
func kilns(t testing.TB, replacements ...string) *Definition {
	t.Helper()
	text, err := os.ReadFile("testdata/kiln-crd.yaml")
	require.NoError(t, err)
	crd := customTree(t, strings.NewReplacer(replacements...).Replace(string(text)))
	return NewDefinition(func() *tree.Node { return crd })
}

func customRequest(t testing.TB, definition *Definition, apiVersion, kind, body string) Request {
	t.Helper()
	if !strings.HasPrefix(body, "metadata:") {
		body = "metadata: {name: big}\n" + body
	}
	return Request{
		Features: release.Newest.With(nil), GVK: schema.FromAPIVersionAndKind(apiVersion, kind), ServerSide: true, Definition: definition,
		Object: customTree(t, fmt.Sprintf("apiVersion: %s\nkind: %s\n%s", apiVersion, kind, body)),
	}
}

// customFault is a fault whose message or help says something.
type customFault struct {
	reason     Reason
	path, says string
}

func assertCustomFaults(t *testing.T, want []customFault, verdict Verdict) {
	t.Helper()
	assert.Empty(t, verdict.Unchecked)
	require.Len(t, verdict.Faults, len(want), "%+v", verdict.Faults)
	for i, fault := range verdict.Faults {
		assert.Equal(t, want[i].reason, fault.Reason, fault.Message)
		assert.Equal(t, want[i].path, fault.Path.String())
		assert.Contains(t, fault.Message+"; "+fault.Help, want[i].says)
		assert.NotEmpty(t, fault.Help)
	}
}

func TestCustomResources(t *testing.T) {
	type faults = []customFault
	cases := map[string]struct {
		body       string
		clientSide bool
		release    release.Minor
		want       faults
	}{
		"valid":                        {body: "spec: {low: 1, port: http, note: null, high: null, free: {x: [1]}, serial: a, fuel: {gas: a, price: 2}}"},
		"misspelt":                     {body: "spec: {glase: matte}", want: faults{{UnknownField, "spec.glase", "did you mean glaze?"}}},
		"newer than the CRD":           {body: "spec: {atmosphere: x}", want: faults{{UnknownField, "spec.atmosphere", "the CRD kilns.example.com, which may be older"}}},
		"misspelt and required":        {body: "spec: {ramp: {minuts: 1, degrees: 2}}", want: faults{{UnknownField, "spec.ramp.minuts", "minutes"}}},
		"indented too little":          {body: "spec: {minutes: 1, ramp: {degrees: 2}}", want: faults{{UnknownField, "spec.minutes", "belong in spec.ramp?"}}},
		"slipped out of a list":        {body: "spec: {burners: [{name: a}, {side: right}], name: b}", want: faults{{UnknownField, "spec.name", "belong in spec.burners[1]?"}}},
		"wrong type, read by a rule":   {body: `spec: {low: "1"}`, want: faults{{WrongType, "spec.low", "remove the quotes"}}},
		"fraction":                     {body: "spec: {shelves: 1.5}", want: faults{{WrongType, "spec.shelves", "a whole number"}}},
		"int or string":                {body: "spec: {port: true}", want: faults{{WrongType, "spec.port", "a whole number or a string"}}},
		"null":                         {body: "spec: {label: null}", want: faults{{WrongType, "spec.label", "not nullable"}}},
		"null, client-side":            {body: "spec: {label: null}", clientSide: true},
		"null item, client-side":       {body: "spec: {cones: [null]}", clientSide: true, want: faults{{WrongType, "spec.cones[0]", "dash"}}},
		"no properties":                {body: "spec: {bare: {a: 1, b: null}}", want: faults{{Dropped, "spec.bare.a", "gives bare no fields"}}},
		"no properties, client-side":   {body: "spec: {bare: {a: 1}}", clientSide: true, want: faults{{UnknownField, "spec.bare.a", "unknown field"}}},
		"below preserved fields":       {body: "spec: {free: {fixed: {zone: 1}}}", want: faults{{Dropped, "spec.free.fixed.zone", "drops it"}}},
		"longer name":                  {body: "spec: {ramp: {minutesToHold: 1}}", want: faults{{UnknownField, "spec.ramp.minutesToHold", "did you mean minutes?"}}},
		"slip that empties its parent": {body: "spec: {ramp: null, minutes: 1}", want: faults{{UnknownField, "spec.minutes", "does it belong in spec.ramp?"}}},
		"enum":                         {body: "spec: {glaze: glos}", want: faults{{Invalid, "spec.glaze", "did you mean gloss?"}}},
		"pattern":                      {body: "spec: {label: A}", want: faults{{Invalid, "spec.label", `label is "A", but must match '^[a-z]+$'`}}},
		"format":                       {body: "spec: {lit: noon}", want: faults{{Invalid, "spec.lit", "2006-01-02T15:04:05Z"}}},
		"list for bytes, client-side":  {body: "spec: {seal: [YQ==]}", clientSide: true},
		"list for bytes":               {body: "spec: {seal: [YQ==]}", want: faults{{WrongType, "spec.seal", "string"}}},
		"list for a time on 1.28":      {body: "spec: {lit: [noon]}\nstatus: {cooled: [noon]}", release: 28},
		"list for a time on 1.29":      {body: "spec: {lit: [noon]}", release: 29, want: faults{{WrongType, "spec.lit", "string"}}},
		"format too new":               {body: "spec: {short: A_}", release: 34},
		"format known":                 {body: "spec: {short: A_}", release: 35, want: faults{{Invalid, "spec.short", "k8s-short-name"}}},
		"int32 before 1.36":            {body: "spec: {seconds: 3000000000}", release: 35},
		"int32":                        {body: "spec: {seconds: 3000000000}", want: faults{{Invalid, "spec.seconds", "int32"}}},
		"key with dots":                {body: "spec: {byHost: {a.b: {weight: 0}, a: {}}}", want: faults{{Invalid, "spec.byHost[a.b].weight", "raise the value"}}},
		"scale":                        {body: "spec: {shelves: -1}", want: faults{{Invalid, "spec.shelves", "non-negative"}}},
		"set":                          {body: "spec: {tags: [a, a]}", want: faults{{RepeatedEntry, "spec.tags[1]", `"a" twice`}}},
		"set of maps":                  {body: "spec: {pairs: [{a: x}, {a: z}]}", want: faults{{Invalid, "spec.pairs[0]", "client-side"}}},
		"set of maps, client-side":     {body: "spec: {pairs: [{a: x}]}", clientSide: true},
		"defaulted key":                {body: "spec: {burners: [{name: a}, {name: a, side: left}]}", want: faults{{RepeatedEntry, "spec.burners[1].name", "two entries"}}},
		"repeat, client-side":          {body: "spec: {tags: [a, a]}", clientSide: true, want: faults{{Invalid, "spec.tags[1]", "twice"}}},
		"none of one":                  {body: "spec: {fuel: {price: 1}}", want: faults{{Invalid, "spec.fuel", "exactly one of: gas, wood; set gas or wood"}}},
		"two of one":                   {body: "spec: {fuel: {gas: a, wood: b}}", want: faults{{Invalid, "spec.fuel", "keep only one"}}},
		"rule sees the default":        {body: "spec: {low: 101}", want: faults{{Invalid, "spec.low", "low must not pass high"}}},
		"rule without a message":       {body: "spec: {ramp: {minutes: 0}}", want: faults{{Invalid, "spec.ramp", "breaks the rule self.minutes > 0"}}},
		"rule lacks a required field":  {body: "spec: {ramp: {}}", want: faults{{Invalid, "spec.ramp.minutes", "is required"}}},
		"rules before 1.25":            {body: "spec: {low: 101}", release: 24},
		"cost":                         {body: "spec: {cones: [" + strings.Repeat("1,", 1000) + "]}", want: faults{{Invalid, "spec.cones", "cost limit"}}},
		"status is discarded":          {body: "status: {shelves: 9.5, cooled: 1}"},
		"format in a status on 1.25":   {body: "status: {cooled: 1}", release: 25, want: faults{{WrongType, "status.cooled", "string"}}},
		"keyless entry in a status":    {body: "status: {firings: [{}]}", want: faults{{Invalid, "status.firings[0].id", "required"}}},
		"status has a structure": {body: "status: {seen: [a, a], shelves: a, z: 1}", want: faults{
			{RepeatedEntry, "status.seen[1]", "twice"}, {WrongType, "status.shelves", "number"}, {UnknownField, "status.z", "unknown"},
		}},
		"metadata": {body: "metadata: {name: much-too-long, labels: {a: 1, b: x y}, lables: {}, uid: x}", want: faults{
			{WrongType, "metadata.labels.a", "quotes"}, {Invalid, "metadata.labels.b", "label value"},
			{UnknownField, "metadata.lables", "labels"}, {Invalid, "metadata.name", "12 bytes"}, {Invalid, "metadata.uid", "uid"},
		}},
		"no name is another rule's": {body: "metadata: {}"},
		"embedded resource": {body: "spec: {extra: {kind: A, metadata: {labels: {a: x y}, zone: 1}}}", want: faults{
			{Invalid, "spec.extra.apiVersion", "required"}, {Invalid, "spec.extra.metadata.labels.a", "label value"}, {UnknownField, "spec.extra.metadata.zone", "unknown"},
		}},
		"all at once": {body: "spec: {glaze: raw, low: 101, vented: 1, zone: a}", want: faults{
			{Invalid, "spec.glaze", "matte"}, {Invalid, "spec.low", "high"}, {WrongType, "spec.vented", "true or false"}, {UnknownField, "spec.zone", "unknown"},
		}},
	}
	definition := kilns(t)
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			request := customRequest(t, definition, "example.com/v1", "Kiln", c.body)
			request.Release, request.ServerSide = cmp.Or(c.release, release.Newest), !c.clientSide
			verdict := Create(request)
			assertCustomFaults(t, c.want, verdict)
		})
	}
}

func TestCustomBareScalarGetsAFix(t *testing.T) {
	verdict := Create(customRequest(t, kilns(t), "example.com/v1", "Kiln", "spec: {label: no}"))
	require.Len(t, verdict.Faults, 1)
	assert.Equal(t, &diag.Fix{Action: diag.Quote, Text: "no"}, verdict.Faults[0].Fix)
}

func TestCustomEmbeddedSecretStaysHidden(t *testing.T) {
	verdict := Create(customRequest(t, kilns(t), "example.com/v1", "Kiln", "spec: {extra: {apiVersion: v1, kind: Secret, stringData: {a: 31337, b: hunter2}}}"))
	require.Len(t, verdict.Faults, 2)
	assert.NotRegexp(t, "31337|hunter2", fmt.Sprintf("%+v %+v", verdict.Faults, verdict.Faults[0].Fix))
}

func TestCustomDeprecatedVersion(t *testing.T) {
	verdict := Create(customRequest(t, kilns(t), "example.com/v1beta1", "Kiln", "spec: {any: thing}"))
	assertCustomFaults(t, []customFault{{Advice, "apiVersion", "move to example.com/v1"}}, verdict)
}

func TestCustomBrokenDefinitionLeavesObjectsUnchecked(t *testing.T) {
	for name, replacement := range map[string][]string{
		"misspelt keyword":    {"required: [minutes]", "requierd: [minutes]"},
		"not structural":      {"vented: {type: boolean}", "vented: {}"},
		"bad pattern":         {"^[a-z]+$", "(["},
		"default out of rule": {"default: 100", "default: 2000"},
		"unknown list key":    {"[name, side]", "[nome]"},
		"rule does not parse": {"self.minutes > 0", "self.hours >"},
		"no such version":     {"name: v1\n", "name: v2\n"},
		"old API":             {"apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1beta1"},
	} {
		t.Run(name, func(t *testing.T) {
			request := customRequest(t, kilns(t, replacement...), "example.com/v1", "Kiln", "spec: {ramp: {minutes: 1}, burners: [{name: a}, {name: b}]}")
			verdict := Create(request)
			assert.Empty(t, verdict.Faults)
			assert.Contains(t, verdict.Unchecked, "the CRD kilns.example.com")
		})
	}
}

func TestCustomDefinitionLoadsOnceAndOnDemand(t *testing.T) {
	loads := 0
	definition := NewDefinition(func() *tree.Node { loads++; return nil })
	assert.Zero(t, loads)
	for _, apiVersion := range []string{"example.com/v1", "example.com/v2", "example.com/v1"} {
		assert.NotEmpty(t, Create(customRequest(t, definition, apiVersion, "Kiln", "")).Unchecked)
	}
	assert.Equal(t, 1, loads)
}

func TestDefaultedCustom(t *testing.T) {
	request := customRequest(t, kilns(t), "example.com/v1", "Kiln", "spec: {}\nstatus: {shelves: 1}")
	request.Namespace = "shop"
	content, ok := DefaultedCustom(request)
	require.True(t, ok)
	assert.Equal(t, map[string]any{
		"apiVersion": "example.com/v1", "kind": "Kiln", "spec": map[string]any{"high": int64(100)},
		"metadata": map[string]any{"name": "big", "namespace": "shop", "generation": int64(1)},
	}, content)

	for _, body := range []string{"spec: {low: a}", "metadata: {name: a, labels: 1}"} {
		_, ok = DefaultedCustom(customRequest(t, kilns(t), "example.com/v1", "Kiln", body))
		assert.False(t, ok, body)
	}
}

func TestSchemaOnlyChecksMetadataAlone(t *testing.T) {
	verdict := Create(customRequest(t, SchemaOnly(), "kpt.dev/v1alpha1", "ResourceGroup", "metadata: {name: A}\nspec: {a: null, b: [{c: 1}]}"))
	assertCustomFaults(t, []customFault{{Invalid, "metadata.name", "DNS"}}, verdict)
}

func TestConstraints(t *testing.T) {
	const (
		structuralSchema = "openAPIV3Schema: {type: object, properties: {labels: {type: array, items: {type: string}}}}"
		constraint       = "spec: {parameters: {labels: a}, match: {kinds: [{apiGroups: ['']}]}, enforcementAction: scoped, scopedEnforcementActions: [{action: deny}]}"
	)
	binds := []customFault{{WrongType, "spec.parameters.labels", "a list of strings"}}
	for name, c := range map[string]struct {
		version, validation string
		want                []customFault
	}{
		"structural":         {"v1", structuralSchema, binds},
		"legacy":             {"v1", "legacySchema: true, " + structuralSchema, nil},
		"legacy by default":  {"v1beta1", structuralSchema, nil},
		"old but not legacy": {"v1beta1", "legacySchema: false, " + structuralSchema, binds},
		"not structural":     {"v1", "openAPIV3Schema: {properties: {labels: {type: array}}}", nil},
		"not a schema":       {"v1", "openAPIV3Schema: {properties: {labels: {type: array, items: string}}}", nil},
		"no schema":          {"v1", "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			template := customTree(t, fmt.Sprintf("apiVersion: templates.gatekeeper.sh/%s\nspec: {crd: {spec: {validation: {%s}}}}", c.version, c.validation))
			definition := DefinitionFromTemplate(func() *tree.Node { return template })
			assertCustomFaults(t, c.want, Create(customRequest(t, definition, "constraints.gatekeeper.sh/v1beta1", "NeedsLabels", constraint)))
		})
	}
}

func BenchmarkCustomResource(b *testing.B) {
	request := customRequest(b, kilns(b), "example.com/v1", "Kiln", "spec: {low: 1, glaze: matte, burners: [{name: a}, {name: b}], ramp: {minutes: 3}}")
	for b.Loop() {
		require.Empty(b, Create(request).Faults)
	}
}

func TestASetRefusesAListAmongItsFormattedStrings(t *testing.T) {
	definition := kilns(t, "tags: {", "hosts: {type: array, x-kubernetes-list-type: set, items: {type: string, format: hostname}}\n              tags: {")
	request := customRequest(t, definition, "example.com/v1", "Kiln", "spec: {hosts: [a, [b]]}")
	request.Release = 27
	assertCustomFaults(t, []customFault{{Invalid, "spec.hosts[1]", "refuses a list"}}, Create(request))
}

// withSpec defines a kind by the schema of its spec.
func withSpec(t testing.TB, schema, spec string) Request {
	t.Helper()
	crd := customTree(t, "{apiVersion: apiextensions.k8s.io/v1, metadata: {name: ovens.example.com}, spec: {versions: [{name: v1, schema: {openAPIV3Schema: {type: object, properties: {spec: "+schema+"}}}}]}}")
	return customRequest(t, NewDefinition(func() *tree.Node { return crd }), "example.com/v1", "Oven", "spec: "+spec)
}

func TestAFailedChoiceNamesItsAlternatives(t *testing.T) {
	object := func(constraints string) string {
		return "{type: object, properties: {name: &s {type: string}, namespace: *s, external: *s, kind: *s}, " + constraints + "}"
	}
	reference := object("oneOf: [{required: [name], not: {required: [external]}}, {required: [external], not: {anyOf: [{required: [name]}, {required: [namespace]}]}}]")
	for _, c := range []struct{ schema, spec, says string }{
		{reference, "{}", "spec must have exactly one of: name, external; set name or external"},
		{reference, "{name: a, external: b}", "set name or external: keep only one"},
		{reference, "{namespace: a, external: b}", "namespace does not go with external"},
		{object("anyOf: [{required: [name, kind]}, {required: [external]}]"), "{name: a}", "at least one of: name with kind, external"},
		{object("oneOf: [{required: [name], properties: {kind: {enum: [A]}}}, {required: [external], properties: {kind: {enum: [B, C]}}}]"), "{kind: B, name: a}", "set kind as A with name or kind as B|C with external"},
		{object("oneOf: [{not: {anyOf: [{required: [name]}, {required: [external]}]}}, {required: [name]}, {required: [external]}]"), "{name: a, external: b}", "none of them, name, external"},
		{object("allOf: [{anyOf: [{required: [kind]}, {required: [namespace]}]}, {anyOf: [{required: [name]}, {required: [external]}]}]"), "{kind: A}", "set name or external"},
		{object("oneOf: [{required: [external]}, {required: [name], properties: {name: {anyOf: [{format: ipv4}, {format: ipv6}]}}}]"), "{name: a}", "name as (the format ipv4 or the format ipv6)"},
		{object("not: {required: [name, external]}"), "{name: a, external: b}", "must not have name with external"},
		{"{type: string, anyOf: [{format: ipv4}, {pattern: '^x'}, {maxLength: 0}]}", "a", "write it as the format ipv4 or a match of '^x' or at most 0 characters"},
		{"{type: integer, oneOf: [{enum: [-1]}, {minimum: 1, maximum: 9}]}", "0", "spec is 0, but must be exactly one of: -1, 1 to 9"},
		{"{type: integer, oneOf: [{multipleOf: 2}, {multipleOf: 3}]}", "5", "one of the 2 forms"},
	} {
		assertCustomFaults(t, []customFault{{Invalid, "spec", c.says}}, Create(withSpec(t, c.schema, c.spec)))
	}
	assertCustomFaults(t, nil, Create(withSpec(t, reference, "{name: a, namespace: b}")))
}

func TestARulesComputedTextDoesNotQuoteASecret(t *testing.T) {
	request := func(rule, kind, value string) Request {
		return withSpec(t, "{type: object, x-kubernetes-validations: [{"+rule+"}], properties: {m: {type: object, x-kubernetes-embedded-resource: true, "+
			"properties: {stringData: {type: object, properties: {p: {type: string, maxLength: 30}}}}}}}", "{m: {apiVersion: v1, kind: "+kind+", stringData: {p: "+value+"}}}")
	}
	const computed = "rule: 'false', messageExpression: self.m.stringData.p.upperAscii()"
	for _, rule := range []string{computed, `rule: "{'a': true}[self.m.stringData.p]"`} {
		verdict := Create(request(rule, "Secret", "hunter2"))
		assertCustomFaults(t, []customFault{{Invalid, "spec", "may quote a Secret"}}, verdict)
		assert.NotContains(t, strings.ToLower(wordsOf(verdict.Faults)), "hunter2")
	}
	assertCustomFaults(t, []customFault{{Invalid, "spec", "HUNTER2"}}, Create(request(computed, "Note", "hunter2")))
	assertCustomFaults(t, []customFault{{Invalid, "spec", "too weak"}}, Create(request("rule: 'false', message: too weak", "Secret", "hunter2")))

	const transition = "rule: self == oldSelf, messageExpression: oldSelf.m.stringData.p.upperAscii()"
	old := request(transition, "Secret", "hunter2")
	faults := Update(request(transition, "Secret", "hunter3"), Live{GVK: old.GVK, Object: old.Object}).Faults
	require.Len(t, faults, 1)
	assert.NotContains(t, strings.ToLower(wordsOf(faults)), "hunter")
}

func TestHugeQuantitiesAreNotWorkedOut(t *testing.T) {
	checkVerdicts(t, []verdictCase{
		{name: "limit", manifest: containerOf("resources: {limits: {cpu: '1e999999999'}}"), want: "WrongType POD.containers[0].resources.limits.cpu", says: "limit of 1000 digits"},
	})
	const schema = `{type: string, x-kubernetes-validations: [{rule: "quantity(self).isLessThan(quantity('1'))"}]}`
	assert.Contains(t, Create(withSpec(t, schema, "'1e999999999'")).Unchecked, "limit of 1000 digits")
	assertCustomFaults(t, []customFault{{Invalid, "spec", "breaks the rule"}}, Create(withSpec(t, schema, "'1e9'")))
}
