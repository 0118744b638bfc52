package input

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const clean = `# Source: chart/templates/all.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: greetings
data: {größe: "日本語", port: 80}
---
# Source: chart/templates/role.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reader
  namespace: shop
`

func utf16(t *testing.T, order unicode.Endianness, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	enter(t, map[string]string{"app.yaml": clean})
	want := vet(t, "--applier", "server")
	require.Len(t, want, 3)
	require.Equal(t, [2]int{6, 22}, [2]int{want[1].Line, want[1].Column}, "columns count characters")

	replace := func(old, with string) string { return strings.ReplaceAll(clean, old, with) }
	for name, text := range map[string]string{
		"CRLF":              replace("\n", "\r\n"),
		"byte-order mark":   "\ufeff" + clean,
		"joined files":      "\ufeff" + replace("---\n", "---\n\ufeff"),
		"PowerShell":        utf16(t, unicode.LittleEndian, replace("\n", "\r\n")),
		"UTF-16 big-endian": utf16(t, unicode.BigEndian, clean),
		"no last line end":  strings.TrimSpace(clean),
		"first separator":   replace("# Source: chart/templates/all.yaml", "---"),
		"empty document":    replace("# Source: chart/templates/role.yaml", "---") + "---\n\n---\n# nothing\n---",
		"separator comment": replace("---", "--- # the role"),
		"trailing blanks":   replace("\n", " \t\n"),
		"end markers":       replace("---\n# Source: chart/templates/role.yaml", "...\n---") + "...\n",
		"tab after a key":   replace("name: ", "name:\t"),
		"line separator":    replace("role.yaml", "\u2028# role.yaml"),
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, map[string]string{"app.yaml": text})
			assert.Equal(t, want, vet(t, "--applier", "server"))
		})
	}
}

func TestSavedFormsThatAppliersRefuseNameTheCause(t *testing.T) {
	start := strings.Index(clean, "apiVersion: rbac")
	require.Positive(t, start)
	role := clean[start:]
	for cause, text := range map[string]string{
		"UTF-16":            utf16(t, unicode.LittleEndian, clean),
		"as UTF-8":          role + "# caf\xe9\n",
		"byte-order mark":   strings.ReplaceAll(clean, "---\n", "---\n\ufeff"),
		"joining two files": role + "\ufeff---\n" + role,
		"in quotes":         role + "~: a\n",
		"tabs":              strings.ReplaceAll(role, "  ", "\t"),
		"no-break space":    strings.ReplaceAll(role, "kind: ", "kind:\u00a0"),
		"carriage return":   strings.ReplaceAll(clean, "\n", "\r"),
		"Markdown":          "```yaml\n" + role + "```\n",
		"merge conflict":    role + "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> main\n",
		"not been rendered": role + "{{- end }}\n",
	} {
		t.Run(cause, func(t *testing.T) {
			enter(t, map[string]string{"app.yaml": text})
			var said strings.Builder
			for _, f := range vet(t) {
				said.WriteString(f.Message + " " + f.Help + "\n")
			}
			assert.Contains(t, said.String(), cause)
		})
	}
}

func TestJSONAsToolsWriteIt(t *testing.T) {
	object := "{\n\t\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\",\n\t\"metadata\": {\"name\": \"NAME\"},\n\t\"data\": {\"a\": \"\\ud83d\\ude00\\/\", \"b\": 1}\n}\n"
	named := func(name string) string { return strings.Replace(object, "NAME", name, 1) }
	enter(t, map[string]string{"a.json": "\ufeff" + named("a"), "b.yaml": named("b"), "stream.json": named("c") + named("d")})
	var lines []int
	for _, f := range vet(t, "--applier", "server") {
		assert.Equal(t, "data.b", f.Field)
		lines = append(lines, f.Line)
	}
	assert.Equal(t, []int{4, 4, 4, 9}, lines)
}

func TestABuildNamesWhatIsWrongWithASavedFile(t *testing.T) {
	const namespace = "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: "
	for cause, text := range map[string]string{
		"reads its first object only": utf16(t, unicode.LittleEndian, namespace+"a\n---\n"+namespace+"b\n"),
		"never with tabs":             strings.ReplaceAll(namespace, "  ", "\t") + "a\n",
		"as UTF-8":                    namespace + "a # caf\xe9\n",
	} {
		enter(t, map[string]string{"kustomization.yaml": "resources: [app.yaml]\n", "app.yaml": text})
		findings := vet(t)
		require.Len(t, findings, 1, cause)
		assert.Equal(t, "app.yaml", findings[0].File)
		assert.Contains(t, findings[0].Message+findings[0].Help, cause)
	}
	enter(t, map[string]string{"kustomization.yaml": "resources: [app.yaml]\n", "app.yaml": utf16(t, unicode.LittleEndian, "---\n"+namespace+"a\n")})
	assert.Empty(t, vet(t), "one document is read whole")
}
