package params

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/support/budget"
)

func TestPlainTagsNameParameters(t *testing.T) {
	text, err := new(Engine).Text("{{ path.basename }}-{{path[0]}} {{ $labels.pod }}", Set{"path.basename": "web", "path[0]": "apps"})
	require.NoError(t, err)
	assert.Equal(t, "web-apps {{ $labels.pod }}", text)
}

func TestGoTemplatesHaveArgoCDsFunctions(t *testing.T) {
	set := Set{"name": "Feature/My_Branch.v2", "zones": []any{"a", "b"}}
	for text, want := range map[string]string{
		"{{ .name | normalize }}":                           "feature-my-branch.v2",
		"{{ .name | slugify 12 }}":                          "feature-my",
		"{{ .name | slugify 12 false }}":                    "feature-my-b",
		"{{ .zones | toYaml | nindent 2 }}":                 "\n  - a\n  - b",
		`{{ (fromYaml "a: b").a }}{{ dig "x" "c" . }}`:      "bc",
		`{{ range .zones }}{{ printf "%s," . }}{{ end }}`:   "a,b,",
		`{{ .absent }} {{ .absent | default "d" | upper }}`: "<no value> D",
	} {
		got, err := (&Engine{Go: true}).Text(text, set)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	_, err := (&Engine{Go: true, Options: []string{"missingkey=error"}}).Text("{{ .absent }}", set)
	assert.EqualError(t, err, `at <.absent>: map has no entry for key "absent"`)
	_, err = (&Engine{Go: true}).Text(`{{ env "HOME" }}`, set)
	assert.EqualError(t, err, `function "env" not defined`)
}

func TestWorkIsBounded(t *testing.T) {
	for _, text := range []string{
		"{{ range 1000000000000 }}{{ end }}",
		`{{ repeat 1000000000 "x" }}`,
		"{{ until 1000000000 }}",
		"{{ seq 1 1000000000 }}",
		`{{ $x := "x" }}{{ range 60 }}{{ $x = print $x $x }}{{ end }}`,
		`{{ $x := list 1 }}{{ range 60 }}{{ $x = list $x $x }}{{ end }}{{ toJson $x }}`,
		`{{ $x := dict }}{{ set $x "x" $x }}`,
		`{{ genPrivateKey "rsa" }}`,
		"{{ uniq (until 100000) }}",
		`{{ printf (repeat 100000 "%[1]s") (repeat 100000 "x") }}`,
		`{{ regexFindAll "a*b|a" (repeat 1000000 "a") -1 }}`,
		`{{ regexReplaceAll "a" (repeat 100000 "a") (repeat 100000 "b") }}`,
		`{{ toPrettyJson (fromJson (print (repeat 9000 "[") (repeat 9000 "]"))) }}`,
	} {
		_, err := (&Engine{Go: true}).Text(text, Set{})
		assert.ErrorIs(t, err, budget.ErrExceeded, text)
	}
}
