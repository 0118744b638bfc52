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
