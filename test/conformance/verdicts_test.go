//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/test/conformance/cluster"
)

// firstStrict is the first release whose server refuses unknown fields client-side. Before it, kubectl does.
const firstStrict release.Minor = 25

func TestVerdicts(t *testing.T) {
	seed, count := setting(t, "KNVET_CONFORMANCE_SEED", 1), setting(t, "KNVET_CONFORMANCE_MUTATIONS", 1500)
	definitions, custom := load(t, customDefinitions), load(t, "testdata/custom/resources.yaml")
	builtin := slices.Concat(load(t, "testdata/builtin/*.yaml"), definitions)
	for _, minor := range cluster.Releases(t) {
		t.Run(minor.String(), func(t *testing.T) {
			c := &comparison{server: cluster.Start(t, minor, cluster.Options{}), known: map[string]int{}}
			mutator := newMutator(uint64(seed), uint64(minor), slices.Concat(builtin, custom))

			accepted := c.compare(t, builtin, false)
			for _, kind := range c.server.Kinds(t) {
				assert.True(t, slices.ContainsFunc(accepted, func(m manifest) bool { return m.gvk() == kind }), "the server accepts no manifest of %s", kind)
			}
			c.compare(t, ruleDefinitions(t), false)
			c.compareMutations(t, mutator.mutations(accepted, count-count/6))

			// Until now a CRD was new to the server.
			for _, definition := range definitions {
				c.server.Install(t, definition.text(t))
			}
			accepted = c.compare(t, custom, false)
			require.NotEmpty(t, accepted)
			c.compareMutations(t, mutator.mutations(accepted, count/6))
			c.logTally(t, seed)
		})
	}
}

func setting(t testing.TB, variable string, fallback int) int {
	value, err := strconv.Atoi(cmp.Or(os.Getenv(variable), strconv.Itoa(fallback)))
	require.NoError(t, err, variable)
	return value
}

// comparison sets knvet against one server, and keeps count.
type comparison struct {
	server                 *cluster.Cluster
	total, refused, agreed int
	// known counts the disagreements by the name of their known difference.
	known map[string]int
}

// compareMutations sends a fifth of them client-side.
func (c *comparison) compareMutations(t *testing.T, mutants []manifest) {
	split := len(mutants) / 5
	if c.server.Release < firstStrict {
		split = 0
	}
	c.compare(t, mutants[:split], true)
	c.compare(t, mutants[split:], false)
}

// compare fails the test for each disagreement that is not a known one, and returns what the server accepts.
func (c *comparison) compare(t *testing.T, manifests []manifest, clientSide bool) (accepted []manifest) {
	texts, answers := make([]string, len(manifests)), make([]cluster.Answer, len(manifests))
	var senders errgroup.Group
	senders.SetLimit(4)
	for i, m := range manifests {
		texts[i] = m.text(t)
		senders.Go(func() (err error) {
			answers[i], err = c.server.Send(t.Context(), texts[i], cluster.Mode{DryRun: true, ClientSide: clientSide})
			return err
		})
	}
	require.NoError(t, senders.Wait())
	for i, findings := range vet(t, c.server.Release, clientSide, texts) {
		o := outcome{manifest: manifests[i], release: c.server.Release, clientSide: clientSide}
		o.errors = slices.DeleteFunc(findings, func(f reported) bool { return f.Severity != "error" })
		if refusal := answers[i].Refusal; refusal != nil {
			o.refusal = cmp.Or(refusal.Message, "refused")
			c.refused++
		} else {
			accepted = append(accepted, manifests[i])
		}
		c.record(t, o)
	}
	return accepted
}

func (c *comparison) record(t *testing.T, o outcome) {
	c.total++
	if slices.ContainsFunc(o.errors, reported.isInternal) && !strings.HasPrefix(o.refusal, cluster.Panicked) {
		t.Errorf("no verdict from knvet on %s: %s\n%s", o.release, o.errors, compact(o.content))
	} else if (o.refusal != "") == (len(o.errors) > 0) {
		c.agreed++
	} else if name, known := knownDifference(o); known {
		c.known[name]++
	} else {
		t.Error(o)
	}
}

func (c *comparison) logTally(t *testing.T, seed int) {
	t.Logf("%s, seed %d: agreed on %d of %d manifests, of which the server refused %d", c.server.Release, seed, c.agreed, c.total, c.refused)
	for _, difference := range knownDifferences {
		if count := c.known[difference.name]; count > 0 {
			t.Logf("known difference, %d times: %s", count, difference.name)
		}
	}
}

// outcome is what both sides say of one manifest.
type outcome struct {
	manifest
	release    release.Minor
	clientSide bool
	// refusal is the server's message, and empty if it accepts.
	refusal string
	errors  []reported
}

func (o outcome) String() string {
	verdict, words := "miss", "server: "+o.refusal
	if o.refusal == "" {
		verdict, words = "false error", fmt.Sprint("knvet: ", o.errors)
	}
	if o.clientSide {
		verdict += ", client-side"
	}
	return fmt.Sprintf("%s on %s: %s: %.300s\n%.600s\n%s", verdict, o.release, o.origin, o.change, words, compact(o.content))
}
