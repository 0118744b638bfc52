package growth

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/test/gitrepo"
)

// BenchmarkChangedFiles changes one file in each of some of a repository's 500 kustomizations.
func BenchmarkChangedFiles(b *testing.B) {
	repository := func(changed int) map[string]string {
		files := map[string]string{}
		for i := range 500 {
			text := repeat(2, strings.ReplaceAll(application, "TEAM", "shop"))
			if i < changed {
				text = strings.ReplaceAll(text, "image: ", "image: mirror.example.com/")
			}
			files[fmt.Sprintf("team-%d/kustomization.yaml", i)], files[fmt.Sprintf("team-%d/app.yaml", i)] = "resources: [app.yaml]\n", text
		}
		return files
	}
	for _, changed := range []int{50, 500} {
		b.Run(fmt.Sprint(changed), func(b *testing.B) {
			gitrepo.Enter(b, repository(0))
			gitrepo.Write(b, repository(changed))
			for b.Loop() {
				var stderr bytes.Buffer
				require.Zero(b, cli.Run([]string{"vet", "--base", "main", "--only-new", "./..."}, nil, io.Discard, &stderr), stderr.String())
			}
		})
	}
}

// BenchmarkDiff changes every entry of a keyed list and of a list without keys, and every line of a text.
func BenchmarkDiff(b *testing.B) {
	repository := func(size int, version string) map[string]string {
		const header = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, namespace: shop}\nspec:\n"
		var named, unnamed, text strings.Builder
		for i := range size {
			fmt.Fprintf(&named, "  - {name: n%d, image: 'web-%[1]d:%s'}\n", i, version)
			fmt.Fprintf(&unnamed, "  - {match: {id: %d}, weight: %s}\n", i, version)
			fmt.Fprintf(&text, "    line %d of %s\n", i, version)
		}
		return map[string]string{"w.yaml": header + "  named:\n" + named.String() + "  unnamed:\n" + unnamed.String() +
			"  text: |\n" + text.String()}
	}
	for _, size := range []int{500, 5000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			gitrepo.Enter(b, repository(size, "1"))
			gitrepo.Write(b, repository(size, "2"))
			for b.Loop() {
				var stdout, stderr bytes.Buffer
				require.Zero(b, cli.Run([]string{"diff", "--base", "main", "."}, nil, &stdout, &stderr), stderr.String())
				require.Contains(b, stdout.String(), "1 updated")
			}
		})
	}
}

// BenchmarkHelmUpgrade has all the objects of a release in one file, as helm template prints them.
func BenchmarkHelmUpgrade(b *testing.B) {
	for _, objects := range []int{500, 5000} {
		b.Run(fmt.Sprint(objects), func(b *testing.B) {
			release := repeat(objects/2, strings.ReplaceAll(application, "TEAM", "shop"))
			gitrepo.Enter(b, map[string]string{"release.yaml": release})
			args := []string{"vet", "--applier", "helm", "--base", "main", "."}
			for b.Loop() {
				var stderr bytes.Buffer
				require.Zero(b, cli.Run(args, nil, io.Discard, &stderr), stderr.String())
			}
		})
	}
}
