package input

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These findings go by the words of a library's error, so each case provokes the real one.

func TestASyntaxErrorGetsItsOwnHelp(t *testing.T) {
	for _, c := range []struct{ file, text, help string }{
		{"app.yaml", "a: *b\n", "is an alias or an anchor"},
		{"app.yaml", "a: */5 * * * *\n", "is an alias or an anchor"},
		{"app.yaml", "a: .inf\n", "is an alias or an anchor"},
		{"app.json", `{"a": 1,}`, "correct the JSON here"},
		{"app.yaml", "a:\n\tb: c\n", "never with tabs"},
		{"app.yaml", "a:\n  b: |\n    c\n\td\n", "never with tabs"},
		{"app.yaml", "a: @b\n", "starts with @"},
		{"app.yaml", "a: \x01\n", "as UTF-8"},
		{"app.yaml", "a: b: c\n", "holds a colon and a space"},
		{"app.yaml", "a: b\nc\nd: e\n", "a colon and a space after the key"},
		{"app.yaml", "a: \"b\n", "close the quote"},
		{"app.yaml", "--- {a: b}\n", "on the next line"},
		{"app.yaml", "a: b\n...\nc: d\n", "start each document with"},
	} {
		enter(t, map[string]string{c.file: c.text})
		findings := vet(t, "--applier", "server")
		require.Len(t, findings, 1, c.text)
		assert.Contains(t, findings[0].Help, c.help, c.text)
	}
}

func TestAFailedBuildIsPutInPlainWords(t *testing.T) {
	for message, kustomization := range map[string]string{
		"a document in list.yaml is not a Kubernetes object":  "resources: [list.yaml]",
		"no object matches the source of this replacement":    "resources: [app.yaml]\nreplacements: [{source: {kind: Pod}, targets: [{select: {kind: ServiceAccount}}]}]",
		"the kustomization is empty":                          "kind: Kustomization",
		"an env file has a line that is not of the form KEY=": "configMapGenerator: [{name: a, envs: [latin1.env]}]",
	} {
		enter(t, map[string]string{"kustomization.yaml": kustomization, "app.yaml": account, "list.yaml": "- a\n", "latin1.env": "A=caf\xe9\n"})
		findings := vet(t, "--applier", "kubectl")
		require.Len(t, findings, 1, message)
		assert.Contains(t, findings[0].Message, message)
	}
}
