package variable_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/check/admission/plugin"
)

func newScope() *variable.Scope {
	return variable.NewScope(&variable.Queries{}).With("pod", map[string]any{
		"name": "web", "loop": "again {{ pod.loop }}", "ports": []any{443.0, 80.0},
		"labels": map[string]any{"team": "shop", "stage": plugin.Unknown("the stage")},
	})
}

func TestSubstitutes(t *testing.T) {
	for text, want := range map[string]any{
		"{{ pod.ports }}":                           []any{443.0, 80.0},
		"{{ pod.name }}: {{ pod.ports }}":           "web: [443,80]",
		`\{{ pod.name }} is {{ pod.name }}`:         "{{ pod.name }} is web",
		"{{ pod.labels.{{ 'team' }} }}":             "shop",
		"a {{- pod.loop }}":                         "a again {{ pod.loop }}",
		"{{ pod.absent || 'none' }}":                "none",
		"{{ sort(keys(pod.labels)) }}":              []any{"stage", "team"},
		"{{ sort_by(pod.ports, &@) && pod.ports }}": []any{443.0, 80.0},
		"{{ sum(['1Gi', '512Mi']) }}":               "1536Mi",
		"{{ divide('1h', '1800s') }}":               2.0,
		"{{ subtract('1', '250m') }}":               "750m",
		"{{ image_normalize('web') }}":              "docker.io/web:latest",
		"{{ items({a: `1`}, 'k', 'v')[0].k }}":      "a",
		"{{ parse_yaml('a: [1]').a[0] }}":           1.0,

		"{{ time_add('2026-01-01T00:00:00Z', '36h') }}": "2026-01-02T12:00:00Z",
	} {
		got, err := newScope().Substitute(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestAMissingKeyIsAnError(t *testing.T) {
	_, err := newScope().Substitute("{{ pod.absent }}")
	assert.True(t, variable.IsMissingKey(err), err)
}

func TestWhatReadsTheUnknownIsUnknown(t *testing.T) {
	for text, want := range map[string]string{
		"{{ pod.labels.stage || 'test' }}":         "the stage",
		"{{ pod.labels.stage[?@ == 'a'] }}":        "the stage",
		"{{ contains(values(pod.labels), 'a') }}":  "the stage",
		"{{ pod.labels == `{}` }}":                 "the stage",
		"labels: {{ pod.labels }}":                 "the stage",
		"{{ time_now() }}":                         "the time of the request",
		"{{ is_external_url('https://a.test/') }}": "what a host's name resolves to",
	} {
		got, err := newScope().Substitute(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, plugin.UnknownIn(got), text)
	}
}

func TestWorkIsBounded(t *testing.T) {
	doubled := "pod.name" + strings.Repeat(" | [@, @]", 60)
	for _, text := range []string{
		"a {{ pod.loop }}",
		"a {{ " + doubled + " }}",
		"{{ " + doubled + " | @ == @ }}",
		"{{ " + doubled + " | to_string(@) }}",
		"{{ pod.name" + strings.Repeat(" | [@, @][]", 60) + " }}",
		"{{ pod.name" + strings.Repeat(" | replace_all(@, '', @)", 8) + " }}",
		"{{ pod.name" + strings.Repeat(" | join(@, split(@, ''))", 8) + " }}",
	} {
		got, err := newScope().Substitute(text)
		require.NoError(t, err, text)
		assert.Equal(t, variable.TooCostly, plugin.UnknownIn(got), text)
	}
}

func FuzzSubstitute(f *testing.F) {
	f.Add("{{ pod.ports[?@ > `1`] | sum(@) }} {{- pod.loop }}")
	f.Add("{{ truncate(pod.name, `2`) | regex_replace_all('(.)', @, '$1$1') }}")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := newScope().Substitute(text)
		if variable.IsLiteral(text) {
			require.NoError(t, err)
			assert.Equal(t, text, got)
		}
	})
}
