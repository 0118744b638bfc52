package secret

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

const password = "Kp7mQw2xRt9vLb"

func parse(t *testing.T, text string) *tree.Node {
	root, _, err := tree.Parse([]byte(text), tree.YAML12)
	require.NoError(t, err)
	return root
}

func TestEachFormOfAValueIsHidden(t *testing.T) {
	long := strings.Repeat("a\"b9", 400)
	for name, c := range map[string]struct{ value, text, want string }{
		"bare":               {password, "got " + password + ", not a port", "got (hidden), not a port"},
		"in another case":    {password, "got " + strings.ToUpper(password), "got (hidden)"},
		"encoded":            {password, "got " + encoded(password), "got (hidden)"},
		"cut short":          {password + "Zz", `got "` + password[:12] + `..."`, `got "(hidden)..."`},
		"a slice":            {password, "got " + password[3:11], "got (hidden)"},
		"escaped by Go":      {`it"s 4 me`, `got "it\"s 4 me"`, `got "(hidden)"`},
		"escaped by Helm":    {"o'clock-99", `got 'o\'clock-99'`, "got '(hidden)'"},
		"escaped for a URL":  {"p@ss/word 1", "got p%40ss%2Fword+1", "got (hidden)"},
		"a word, in quotes":  {"sunshine", `got "sunshine"`, "got (hidden)"},
		"a word, in a flag":  {"sunshine", `got "--pw=sunshine"`, `got "--pw=(hidden)"`},
		"after a colon":      {"admin:opensesame", `got "opensesame"`, "got (hidden)"},
		"after a dash":       {"admin-opensesame", `got "opensesame"`, "got (hidden)"},
		"the password alone": {"postgres://app:" + password + "@db/shop", "got " + password, "got (hidden)"},
		"several lines":      {"a=b\nc=sesame\n", `got "a=b\nc=sesame\n"`, `got "(hidden)\n"`},
		"very long":          {long, "got " + strconv.Quote(long[:40]+"..."), `got "(hidden)..."`},
	} {
		assert.Equal(t, c.want, NewValues(Elsewhere, []string{c.value}).Hide(c.text, Public{}), name)
	}
}

func TestOrdinaryWordsStay(t *testing.T) {
	values := NewValues(Elsewhere, []string{"password", "5432", "v1beta1", "${DB_PASSWORD}", "postgres://db/shop"})
	for _, text := range []string{
		"the password is required", `port "5432" is taken`, "apps/v1beta1 is gone", `"${DB_PASSWORD}" is no port`,
		`no Service "postgres"`,
	} {
		assert.Equal(t, text, values.Hide(text, Public{}))
	}
}

func TestWhatIsInPlainSightStaysUnlessItIsAPassword(t *testing.T) {
	values := NewValues(Elsewhere, []string{"grafana", password})
	public := Public{Source: func() []byte { return []byte("name: grafana\nkey: " + password) }}
	assert.Equal(t, `no "grafana" has (hidden)`, values.Hide(`no "grafana" has `+password, public))
}

func TestTheCredentialsOfAURLAreHidden(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:hunter2@example.com/a":              "https://me:(hidden)@example.com/a",
		"https://me:a@b@example.com/a":                  "https://me:(hidden)@example.com/a",
		"https://me:a/b@example.com/a":                  "https://me:(hidden)@example.com/a",
		"https://ghp_0123456789abcdefghij@example.com":  "https://(hidden)@example.com",
		`"redis://:hunter2hunt..."`:                     `"redis://:(hidden)..."`,
		"https://example.com/a?ref=v1&access_token=abc": "https://example.com/a?ref=v1&access_token=(hidden)",
		"ssh://git@example.com:22/a":                    "ssh://git@example.com:22/a",
		"oci://example.com:5000/a@sha256:00":            "oci://example.com:5000/a@sha256:00",
	} {
		assert.Equal(t, want, WithoutPasswords(text))
		assert.Equal(t, want, WithoutPasswords(want), "a second pass changes nothing")
	}
}

func TestCollectFindsEverySourceOfValues(t *testing.T) {
	files := map[string]string{"key.txt": "from-file", "db.env": "A=from-env\n"}
	values := Collect(parse(t, `
secretGenerator:
- {literals: [A=from-literal], files: [a=key.txt], envs: [db.env]}
configMapGenerator:
- {literals: [A=public]}
patches:
- patch: "{kind: Secret, stringData: {a: from-patch}}"
- target: {kind: Secret}
  patch: "[{op: add, path: /stringData/a, value: from-operation}]"
embeds: {kind: Secret, data: {a: `+encoded("from-data")+`}}
`), func(name string) string { return files[name] })
	assert.Subset(t, values, []string{"from-literal", "from-file", "from-env", "from-patch", "from-data"})
	assert.Contains(t, values, "from-operation")
	assert.NotContains(t, values, "public")
}

func TestInputLinesAreFoundThoughTheDocumentIsBroken(t *testing.T) {
	document := "kind: HelmRelease\nspec:\n  values:\n    a: @b\n\n    c: {d: 1,\n e: 2}\n  interval: 1m\n"
	assert.Equal(t, []bool{false, false, false, true, true, true, true, false}, InputLines([]byte(document)))
	assert.Nil(t, InputLines([]byte("kind: Deployment\nvalues: [a]\n")))
}

func TestOnlyWhatNamesASecretIsPublic(t *testing.T) {
	assert.True(t, IsPublic(diag.AtName))
	assert.True(t, IsPublic(diag.At("type")))
	assert.False(t, IsPublic(diag.At("metadata")))
	assert.False(t, IsPublic(diag.AtAnnotations.Key("a")))
	assert.False(t, IsPublic(diag.At("stringData", "name")))
}
