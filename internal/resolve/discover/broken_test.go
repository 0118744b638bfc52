package discover

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/internal/read/manifest"
)

func TestIsBrokenManifest(t *testing.T) {
	const (
		configMap = "apiVersion: v1\nkind: ConfigMap\n"
		set       = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet # all clusters\n"
		slip      = "data:\n  a: b\n c: d\n"
	)
	for text, want := range map[string]bool{
		configMap + "data: {a: b}\n":                         false,
		configMap + slip:                                     true,
		configMap + "x: ${A}\n" + slip:                       true,
		configMap + "x: '{{ $labels.pod }}'\n" + slip:        true,
		configMap + "x: |\n  {{- if .a }}\n\n  b\n" + slip:   true,
		" apiVersion: v1\nkind: ConfigMap\n":                 true,
		"apiVersion: v1\nKind: ConfigMap\n":                  true,
		"{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Pod\"":  true,
		configMap + "x: {{ name }}-web\n":                    false,
		configMap + "{% include 'metadata' %}\n":             false,
		configMap + "x: |\n  a\n{{- end }}\n":                false,
		configMap + "${EXTRA}\nx: y\n":                       false,
		set + "x: {{app}}-web\n":                             true,
		set + "x: {{ .Values.app }}-web\n":                   false,
		set + "<<<<<<< HEAD\n{{app}}\n=======\n>>>>>>> main": true,
		"title: a\n b: c\n":                                  false,
	} {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			file := &manifest.File{Name: "a.yaml"}
			file.SetData([]byte(saved))
			assert.Equal(t, want, isBrokenManifest(file.Documents()[0].Parse(manifest.ParseOptions{})), "%q", saved)
		}
	}
}
