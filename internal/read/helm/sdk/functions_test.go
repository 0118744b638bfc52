package sdk

import (
	"crypto/sha256"
	"crypto/tls"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/support/child"
)

// renderText renders one template of a chart, and returns the text of its document.
func renderText(t *testing.T, text string) string {
	t.Helper()
	files := Files{List: []File{
		{"Chart.yaml", []byte("{apiVersion: v2, name: web, version: 1.0.0}")},
		{"templates/a.yaml", []byte("text: |\n  {{- include \"text\" . | nindent 2 }}\n")},
		{"templates/_text.tpl", []byte(`{{ define "text" }}` + text + "{{ end }}")},
	}}
	request := Request{Chart: Chart{Digest: sha256.Sum256([]byte(text))}, Name: "web", KubeVersion: "1.34.0"}
	result, err := Job.Run(t.Context(), nil, child.Limits{}, request, func(Digest) Files { return files })
	require.NoError(t, err)
	require.Nil(t, result.Failure)
	require.Len(t, result.Documents, 1)
	_, value, _ := strings.Cut(string(result.Documents[0].Data), "\n")
	return strings.TrimSpace(strings.ReplaceAll(value, "\n  ", "\n"))
}

func TestRendersRepeat(t *testing.T) {
	for text, form := range map[string]string{
		`{{ randAlphaNum 12 }} {{ randAlpha 3 }} {{ randAscii 2 }}`:           `^\w{12} [a-zA-Z]{3} \S\S$`,
		`{{ randNumeric 4 }} {{ randInt 5 9 }} {{ randBytes 3 }}`:             `^[1-9]\d{3} [5-8] \S{4}$`,
		`{{ eq (randAlpha 8) (randAlpha 8) }}`:                                `^false$`,
		`{{ uuidv4 }}`:                                                        `^\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}$`,
		`{{ now | date "2006-01-02 15" }} {{ htmlDate "" }}`:                  `^2026-01-01 12 2026-01-01$`,
		`{{ htpasswd "admin" "a" }}`:                                          `^admin:\$2a\$10\$\w{53}$`,
		`{{ encryptAES "key" "text" | decryptAES "key" }}`:                    `^text$`,
		`{{ keys (dict "c" 1 "a" 2 "b" 3) }} {{ values (dict "b" 1 "a" 2) }}`: `^\[a b c\] \[2 1\]$`,
		`{{ (genCAWithKey "ca" 1 (genPrivateKey "rsa")).Cert }}`:              `^-----BEGIN CERTIFICATE`,
	} {
		first := renderText(t, text)
		assert.Regexp(t, form, first, text)
		assert.Equal(t, first, renderText(t, text), text)
	}
}

func TestACertificateIsReal(t *testing.T) {
	both := []byte(renderText(t, `{{ $ca := genCA "ca" 10 }}`+
		`{{ $ca = buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) }}`+
		`{{ with genSignedCert "web" (list "10.0.0.1") (list "web.example.com") 10 $ca }}{{ .Cert }}{{ .Key }}{{ end }}`))
	pair, err := tls.X509KeyPair(both, both)
	require.NoError(t, err)
	assert.NoError(t, pair.Leaf.VerifyHostname("web.example.com"))
}
