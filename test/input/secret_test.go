package input

import (
	"encoding/base64"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/report/format"
)

// planted is a Secret's value, or each line of one.
const planted = "Zq7hunter2Xy9"

var secretSeeds = flag.Uint64("secret-seeds", 250, "how many damaged Secrets to try")

var encodedPlanted = base64.StdEncoding.EncodeToString([]byte(planted))

const (
	secretHead = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  namespace: shop\n  uid: abc\n"
	neighbour  = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  namespace: shop\n  uid: abc\n"
	embedding  = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: boxes.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Box, plural: boxes}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-embedded-resource: true
            x-kubernetes-validations: [{rule: "false", messageExpression: "'is ' + self.stringData.password"}]
            properties:
              stringData: {type: object, properties: {password: {type: string, maxLength: 30}}}
`
)

// plantings are packages, each with the value in the file that comes first, which is the one to damage.
var plantings = [][]string{
	{"a.yaml", secretHead + "type: Opaque\nstringData:\n  user: admin\n  password: $\n---\n" + neighbour},
	{"a.yaml", neighbour + "---\napiVersion: v1\ndata:\n  password: " + encodedPlanted + "\nimmutable: true\nkind: Secret\nmetadata:\n  name: db\n  uid: abc\n"},
	{"a.yaml", secretHead + "stringData: {password: $, token: \"$\"}\n"},
	{"a.yaml", secretHead + "stringData:\n  kubeconfig: |\n    apiVersion: v1\n    kind: Config\n    token: $\n  tls.key: |\n    -----BEGIN KEY-----\n    $+/$\n    $==\n"},
	{"a.json", `{"apiVersion": "v1", "kind": "Secret",` + "\n" + `"metadata": {"name": "db", "uid": "abc"},` + "\n" + `"stringData": {"password": "$"}}` + "\n"},
	{"a.yaml", "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Secret\n  metadata: {name: db, uid: abc}\n  stringData:\n    password: $\n"},
	{"a.yaml", "apiVersion: example.com/v1\nkind: Box\nmetadata: {name: box}\nspec:\n  apiVersion: v1\n  kind: Secret\n  metadata: {name: db}\n  stringData:\n    password: $\n", "crd.yaml", embedding},
	{"kustomization.yaml", "namespace: shop\nsecretGenerator:\n- name: db\n  literals:\n  - password=$\n  - \"token=$\"\n"},
	{"db.env", "password=$\nKEY=\"-----BEGIN KEY-----\n$+/$\n$==\n\"\n", "kustomization.yaml", "secretGenerator:\n- name: db\n  envs: [db.env]\n"},
	{"a.yaml", secretHead + "stringData:\n  password: $\n", "kustomization.yaml", "resources: [a.yaml]\n"},
}

// damage makes one of the mistakes that editing and merging make. It keeps $, which stands for the value, whole.
func damage(random *rand.Rand, text string) string {
	lines := strings.SplitAfter(strings.ReplaceAll(text, encodedPlanted, "\x00"), "\n")
	i := random.IntN(len(lines))
	line, at := lines[i], random.IntN(len(lines[i])+1)
	switch random.IntN(9) {
	case 0:
		lines[i] = ""
	case 1:
		lines[i] = line + line
	case 2:
		lines[i] = strings.TrimLeft(line, " ")
	case 3:
		lines[i] = "  " + line
	case 4:
		lines[i] = "---\n" + line
	case 5:
		lines[i] = strings.NewReplacer([][]string{{": ", ":"}, {": ", " "}, {": ", "="}, {"=", ": "}, {"\n", " "}}[random.IntN(5)]...).Replace(line)
	case 6:
		lines[i] = line[:at] + line[min(at+1, len(line)):]
	default:
		const marks = "\t\n\"'{}[]:,#&*!|>%@- x"
		lines[i] = line[:at] + string(marks[random.IntN(len(marks))]) + line[at:]
	}
	return strings.ReplaceAll(strings.Join(lines, ""), "\x00", encodedPlanted)
}

func TestASecretsValueAppearsNowhere(t *testing.T) {
	for seed := range *secretSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 2))
			planting := slices.Clone(plantings[int(seed)%len(plantings)])
			for range 1 + random.IntN(2) {
				planting[1] = damage(random, planting[1])
			}
			files := map[string]string{}
			for pair := range slices.Chunk(planting, 2) {
				files["pkg/"+pair[0]] = strings.ReplaceAll(pair[1], "$", planted)
			}
			enter(t, files)
			search := func(where, text string) {
				text = strings.ToLower(text)
				leaks := strings.Contains(text, "hunter2") || strings.Contains(text, strings.ToLower(encodedPlanted[:12]))
				require.False(t, leaks, "%s shows it:\n%s\nfor:\n%s", where, text, planting[1])
			}
			applier := []string{"config-sync", "kpt", "server"}[random.IntN(3)]
			ways := [][]string{{"--diff"}, {"--write-baseline", "known"}}
			for _, chosen := range format.Formats {
				ways = append(ways, []string{"--output", chosen.Name})
			}
			for _, way := range ways {
				_, stdout, stderr := run("", append([]string{"vet", "--applier", applier, "pkg"}, way...)...)
				search(strings.Join(way, " "), stdout+stderr)
			}
			// A run that exits 2 writes none.
			stored, _ := os.ReadFile("known")
			search("the baseline", string(stored))

			list := resourceList(strings.Split(files["pkg/"+planting[0]], "---\n")...)
			_, stdout, stderr := run(list)
			search("the function", strings.TrimPrefix(stdout, list)+stderr)
		})
	}
}
