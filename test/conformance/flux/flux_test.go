//go:build conformance

package flux

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// written reads testdata/repositories.txtar. Each file is named "EXPECTED NAME/PATH", where the paths spec and beside are special.
func written(t *testing.T) (all []*repository) {
	archive, err := txtar.ParseFile("testdata/repositories.txtar")
	require.NoError(t, err)
	for _, file := range archive.Files {
		expected, rest, _ := strings.Cut(file.Name, " ")
		name, path, _ := strings.Cut(rest, "/")
		if len(all) == 0 || all[len(all)-1].name != name {
			all = append(all, &repository{name: name, expected: expected, files: map[string]string{}})
		}
		switch r := all[len(all)-1]; path {
		case "spec":
			r.spec = string(file.Data)
		case "beside":
			r.beside = strings.Split(string(file.Data), "---\n")
		default:
			r.files[path] = string(file.Data)
		}
	}
	return all
}

// mutantCount is how many mutants of each kind join the written cases.
func mutantCount(t *testing.T) int {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("KNVET_CONFORMANCE_FLUX_MUTANTS"), "40"))
	require.NoError(t, err)
	return count
}

// tally counts the verdicts of subtests.
type tally struct{ all, agreed, failed atomic.Int64 }

// compare requires an error of knvet exactly if Flux fails.
func (n *tally) compare(t *testing.T, r *repository, o outcome) {
	n.all.Add(1)
	fails := o.failure != ""
	if fails {
		n.failed.Add(1)
	}
	if r.expected != "" {
		assert.Equal(t, r.expected == "fails", fails, "%s is not what it was written to be: %s", r.name, o.failure)
	}
	if assert.Equal(t, fails, len(o.blocking) > 0, "%s\n%s", r.name, o) {
		n.agreed.Add(1)
	}
}

func (n *tally) log(t *testing.T) {
	t.Logf("%d of %d verdicts agree; Flux fails %d", n.agreed.Load(), n.all.Load(), n.failed.Load())
}

func TestVerdictsOnKustomizationsAgree(t *testing.T) {
	repositories, c := slices.Concat(written(t), mutated(t, mutantCount(t))), startFlux(t)
	var verdicts tally
	runEach(t, len(repositories), func(t *testing.T, i int) {
		verdicts.compare(t, repositories[i], c.push(t, repositories[i], namespaceOf(i)))
	})
	verdicts.log(t)
}
