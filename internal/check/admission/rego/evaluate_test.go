package rego

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/check/admission/plugin"
)

func compileRule(t *testing.T, body string) *Program {
	t.Helper()
	program, err := Compile(Source{Rego: `package p
		hosts(object) = {rule.host | rule := object.spec.rules[_]}
		is_own(object) { object.metadata.name == input.review.object.metadata.name }
		twice(x) = [x, x]
		violation[{"msg": msg}] { ` + body + " }"})
	require.Nil(t, err)
	return program
}

func ingress(name string, host any) plugin.Content {
	return plugin.Content{
		"metadata": plugin.Content{"name": name, "namespace": "shop"},
		"spec":     plugin.Content{"rules": []any{plugin.Content{"host": host}}},
	}
}

func inputOf(object plugin.Content, others ...plugin.Content) Input {
	return Input{
		Review:     NewReview(&plugin.Review{Request: plugin.Content{}, Object: object}),
		Parameters: NewValue(plugin.Content{}),
		Inventory: NewInventory(func() (entries []Entry) {
			for i, other := range others {
				entries = append(entries, Entry{"shop", "networking.k8s.io/v1", "Ingress", fmt.Sprint("n", i), NewValue(other)})
			}
			return entries
		}),
	}
}

func TestEachCostIsOfABuiltin(t *testing.T) {
	for name := range costs {
		assert.Contains(t, ast.BuiltinMap, name)
	}
}

func TestWorkIsBounded(t *testing.T) {
	const long = `long := concat("", ["aaaaaaaaaa" | numbers.range(1, 10000)[_]]); `
	for _, body := range []string{
		`msg := strings.render_template("{{range 3000000000}}x{{end}}", {})`,
		`msg := sprintf("%v", [numbers.range(1, 1000000000)])`,
		`msg := sprintf("%v", [net.cidr_expand("10.0.0.0/8")])`,
		`msg := sprintf("%v", [bits.lsh(1, 1000000000)])`,
		`msg := sprintf("%v", [json.unmarshal("1e999999999") + 1])`,
		long + `msg := replace(long, "a", long)`,
		long + `msg := sprintf(replace(long, "aaaaa", "%[1]s"), [long])`,
		long + `msg := regex.split("a*b|a", long)[0]`,
		long + `msg := [upper(long) | numbers.range(1, 100000)[_]][0]`,
		"msg := json.marshal(" + strings.Repeat("twice(", 60) + "1" + strings.Repeat(")", 61),
	} {
		t.Run(strings.TrimPrefix(body, long)[:30], func(t *testing.T) {
			results := compileRule(t, body).Evaluate(inputOf(ingress("web", "a")))
			assert.Equal(t, unknownResult, results[0].Unknown, body)
		})
	}
}

func TestAJoinChangesNoResult(t *testing.T) {
	const (
		scan = "other := data.inventory.namespace[_][_].Ingress[name]; "
		host = "host := input.review.object.spec.rules[_].host; "
	)
	isJoin := map[string]bool{
		host + scan + "other.spec.rules[_].host == host; not is_own(other)":                           true,
		host + scan + "not is_own(other); host == other.spec.rules[_].host":                           true,
		scan + "other.spec.rules[_].host == input.review.object.spec.rules[_].host":                   true,
		scan + "theirs := hosts(other); own := hosts(input.review.object); own == theirs":             true,
		host + scan + "other.spec.rules[_].host != host":                                              false,
		host + scan + "not other.spec.rules[0].host == host":                                          false,
		host + scan + "other.spec.rules[_].host == host; data.inventory.namespace.shop[_].Ingress.n2": false,
	}
	others := []plugin.Content{ingress("web", "a"), ingress("shop", "a"), ingress("blog", "b"), ingress("wiki", "c")}
	withUnknown := append(slices.Clone(others), ingress("mail", plugin.Unknown("a variable")))
	for body, want := range isJoin {
		joined, plain := compileRule(t, body+"; msg := name"), compileRule(t, body+"; msg := name")
		require.Equal(t, want, joined.joins[0] != nil, body)
		plain.joins[0] = nil
		for _, host := range []any{"a", "b", "d", plugin.Unknown("a variable")} {
			for _, inventory := range [][]plugin.Content{others, withUnknown} {
				in := inputOf(ingress("web", host), inventory...)
				expected, actual := plain.Evaluate(in)[0], joined.Evaluate(in)[0]
				assert.ElementsMatch(t, expected.Violations, actual.Violations, body)
				assert.Equal(t, expected.Unknown, actual.Unknown, body)
			}
		}
	}
}

func TestAJoinShowsOnlyTheEntriesThatShareAKey(t *testing.T) {
	program := compileRule(t, `other := data.inventory.namespace[_][_].Ingress[msg]
		hosts(other) == hosts(input.review.object)`)
	in := inputOf(ingress("web", "a"), ingress("blog", "b"), ingress("shop", "a"), ingress("wiki", "c"))
	assert.Len(t, program.visible(program.joins[0], in).entries(), 1)
	assert.Equal(t, "n1", program.Evaluate(in)[0].Violations[0].Message)
}
