package cli_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/read/tree"
)

// field is a map's entry. A faulty one has its repair in repaired, or none if it must go.
type field struct {
	key, value, repaired string
	faulty               bool
	fields               []field
}

type generator struct {
	*rand.Rand
	comments int
}

func (g *generator) some(always []field, optional ...field) []field {
	fields := slices.Concat(always, slices.DeleteFunc(optional, func(field) bool { return g.IntN(2) == 0 }))
	g.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	return fields
}

func (g *generator) clusterRole(name string) []field {
	bare := []string{"1.10", "true", "010", "1e3", "NO"}[g.IntN(5)]
	labels := g.some([]field{{key: "app", value: "web"}}, field{key: "v", value: bare, repaired: `"` + bare + `"`, faulty: true})
	metadata := g.some([]field{{key: "name", value: name}, {key: "labels", fields: labels}},
		field{key: "annotations", fields: []field{{key: "note", value: `"größe # 😀, }"`}}},
		field{key: "namespace", value: "shop", faulty: true},
		field{key: "uid", value: "'a''b # c'", faulty: true},
		field{key: "generation", value: "3", faulty: true})
	status := g.some([]field{{key: "phase", value: "it's"}}, field{key: "list", value: "[1, {a: b}]"}, field{key: "deep", fields: []field{{key: "n", value: "1"}}})
	return g.some([]field{{key: "apiVersion", value: "rbac.authorization.k8s.io/v1"}, {key: "kind", value: "ClusterRole"}, {key: "metadata", fields: metadata}},
		field{key: "status", fields: status, faulty: true})
}

func repaired(fields []field) (kept []field) {
	for _, f := range fields {
		if f.faulty {
			f.value = f.repaired
		}
		if f.fields = repaired(f.fields); !f.faulty || f.repaired != "" {
			kept = append(kept, f)
		}
	}
	return kept
}

func (g *generator) lineEnd() string {
	if g.IntN(4) > 0 {
		return "\n"
	}
	g.comments++
	return fmt.Sprintf(" # note %d,\n", g.comments)
}

func (g *generator) block(fields []field, indent string) (text string) {
	for _, f := range fields {
		text += indent + f.key + ":"
		if f.fields != nil && g.IntN(3) > 0 {
			text += g.lineEnd() + g.block(f.fields, indent+"  ")
		} else {
			text += " " + g.flow(f, indent+"  ") + g.lineEnd()
		}
	}
	return text
}

func (g *generator) flow(f field, indent string) string {
	if f.fields == nil {
		return f.value
	}
	var entries []string
	for _, child := range f.fields {
		gap := " "
		if g.IntN(3) == 0 {
			gap = g.lineEnd() + indent
		}
		entries = append(entries, gap+child.key+": "+g.flow(child, indent+"  "))
	}
	return "{" + strings.Join(entries, ",") + "}"
}

func (g *generator) document(objects [][]field, asList bool) string {
	if !asList {
		return g.block(objects[0], "")
	}
	text := "apiVersion: v1\nkind: List\nitems:\n"
	for _, object := range objects {
		text += "-" + g.block(object, "  ")[1:]
	}
	return text
}

func TestFixSettlesAndChangesNothingElse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.yaml")
	fix := func() string {
		var out bytes.Buffer
		status := cli.Run([]string{"vet", "--fix", filepath.Dir(path)}, nil, &out, &out)
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Zero(t, status, "%s\n%s", &out, text)
		return string(text)
	}
	valueOf := func(text string) any {
		root, _, err := tree.Parse([]byte(text), tree.YAML11)
		require.NoError(t, err, text)
		return root.Plain()
	}
	comments := regexp.MustCompile(`# note \d+,`)
	faulty := regexp.MustCompile(`\b(namespace|uid|generation|status|phase|list|deep|n|v):|, *(#.*)?\r?\n?$|^- `)
	for seed := range uint64(300) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		objects, asList := [][]field{g.clusterRole("a"), g.clusterRole("b")}, g.IntN(2) == 0
		before := g.document(objects, asList)
		if g.IntN(3) == 0 {
			before = strings.ReplaceAll(before, "\n", "\r\n")
		}
		require.NoError(t, os.WriteFile(path, []byte(before), 0o644))

		after := fix()
		require.Equal(t, valueOf(g.document([][]field{repaired(objects[0]), repaired(objects[1])}, asList)), valueOf(after), "seed %d", seed)
		require.Equal(t, comments.FindAllString(before, -1), comments.FindAllString(after, -1), "seed %d", seed)
		for line := range strings.Lines(before) {
			// A line with no fault stays, though a dash may take the place of its indentation.
			if !faulty.MatchString(line) {
				require.Contains(t, after, strings.TrimLeft(line, " "), "seed %d", seed)
			}
		}
		require.Equal(t, after, fix(), "seed %d: a second run changes nothing", seed)
	}
}
