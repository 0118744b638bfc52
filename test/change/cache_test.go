package change

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/cli"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/store"
	"github.com/knvet/knvet/test/gitrepo"
)

// disturbed edits, deletes, renames or adds a file, with no regard for what names it.
func (g generator) disturbed(repository files) files {
	name := g.oneOf(slices.Sorted(maps.Keys(repository)))
	dir, text := path.Dir(name), repository[name]
	switch g.IntN(7) {
	case 0:
		return withoutEmpty(with(repository, name, ""))
	case 1:
		return withoutEmpty(overlaid(repository, files{name: "", path.Join(dir, "renamed.yaml"): text}))
	case 2:
		// An applier reads some of these merely because they are there.
		added := g.oneOf([]string{"new.yaml", "kustomization.yaml", "kustomization.yml", "values.yaml", ".sourceignore"})
		return with(repository, path.Join(dir, added), g.oneOf([]string{configMap("new", "a: b"), "resources: []", "'*'"}))
	case 3:
		// The size stays the same.
		return with(repository, name, strings.Replace(text, "name", "nome", 1))
	case 4:
		return with(repository, name, strings.Replace(text, "\n", "\n\n", 1))
	default:
		return g.edited(repository)
	}
}

// printed runs a command as the process would, with the store on disk. It returns the status and all output.
func printed(ctx context.Context, args ...string) (status int, text string) {
	var out bytes.Buffer
	s := store.Open()
	defer s.Save()
	status = cli.RunContext(store.With(ctx, s), args, nil, &out, &out)
	return status, out.String()
}

func TestACachedRunEqualsAFreshOne(t *testing.T) {
	commands := [][]string{
		{"vet", "--output", "json", "./..."}, {"vet", "./..."}, {"render"},
		{"vet", "--output", "json", "--base", "main", "--only-new", "./..."},
	}
	forEachSeed(t, func(t *testing.T, g generator) (findings int) {
		t.Setenv("KNVET_CACHE", t.TempDir())
		repository := g.repository(6)
		gitrepo.Enter(t, repository)
		printed(t.Context(), commands[0]...)
		require.DirExists(t, path.Join(os.Getenv("KNVET_CACHE"), "results"))
		for _, i := range g.Perm(len(commands)) {
			edited := g.disturbed(repository)
			gitrepo.Write(t, edited)
			status, cached := printed(t.Context(), commands[i]...)
			freshStatus, fresh := printed(t.Context(), append(commands[i], "--no-cache")...)
			require.Equal(t, fresh, cached, difference(repository, edited))
			require.Equal(t, freshStatus, status)
			repository = edited
			if status == diag.ExitFindings {
				findings++
			}
		}
		return findings
	})
}
