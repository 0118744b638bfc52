//go:build conformance

package flux

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/knvet/knvet/test/conformance/cluster"
)

// keyLine is a line with a key, and perhaps a value.
var keyLine = regexp.MustCompile(`^([ -]*)([\w./]+):( .*)?$`)

// mistakes each rewrite a line, given as its indentation, its key and its value.
var mistakes = []func(random *rand.Rand, indent, key, value string) string{
	func(_ *rand.Rand, indent, key, value string) string { return indent + key + "s:" + value },
	func(_ *rand.Rand, indent, key, value string) string { return "  " + indent + key + ":" + value },
	func(*rand.Rand, string, string, string) string { return "" },
	func(_ *rand.Rand, indent, key, value string) string {
		return indent + key + ":" + value + "\n" + strings.Repeat(" ", len(indent)) + key + ":" + value
	},
	func(random *rand.Rand, indent, key, _ string) string {
		return indent + key + ": " + oddValues[random.IntN(len(oddValues))]
	},
	func(random *rand.Rand, indent, key, value string) string {
		at := random.IntN(len(value) + 1)
		return indent + key + ":" + value[:at] + value[min(at+1, len(value)):]
	},
}

// spoil makes one mistake in a repository.
func spoil(r *repository, random *rand.Rand) {
	type place struct {
		file string
		line int
	}
	var places []place
	for _, file := range slices.Sorted(maps.Keys(r.files)) {
		for i, line := range strings.Split(r.files[file], "\n") {
			if keyLine.MatchString(line) && !strings.HasSuffix(line, "# keep") {
				places = append(places, place{file, i})
			}
		}
	}
	at := places[random.IntN(len(places))]
	lines := strings.Split(r.files[at.file], "\n")
	parts := keyLine.FindStringSubmatch(lines[at.line])
	lines[at.line] = mistakes[random.IntN(len(mistakes))](random, parts[1], parts[2], parts[3])
	r.files[at.file] = strings.Join(lines, "\n")
	r.name += fmt.Sprintf(", %s:%d has %q for %q", at.file, at.line+1, lines[at.line], parts[0])
	if strings.HasPrefix(at.file, "charts/") {
		// Flux would not build the chart anew without that.
		r.files[chartFile] = strings.Replace(r.files[chartFile], newVersion.old, newVersion.new, 1)
	}
}

// Half of the mutants are installed, and half are upgrades of the sound release. What only a
// cluster can settle, such as a missing ConfigMap, is a warning of knvet, and so no miss.
func TestMutatedReleasesHaveNoFalseErrorAndFewMisses(t *testing.T) {
	c, count := startFlux(t), mutantCount(t)
	c.publishChart(t)
	var failed, warned, missed atomic.Int64
	runEach(t, count, func(t *testing.T, i int) {
		random := rand.New(rand.NewPCG(cluster.Seed(t), uint64(i)))
		source := []string{"git", "git", "repository", "oci"}[random.IntN(4)]
		r := soundRelease(t, source)
		spoil(r, random)
		var o outcome
		if i%2 == 0 {
			o = c.push(t, r, namespaceOf(i), "--enable-remote")
		} else {
			o = c.upgrade(t, soundRelease(t, source), r, namespaceOf(i))
		}
		if o.failure == "" {
			assert.Empty(t, o.blocking, "a false error: %s", r.name)
			return
		}
		failed.Add(1)
		switch {
		case len(o.blocking) > 0:
		case len(o.warnings) > 0:
			warned.Add(1)
			t.Logf("only a warning: %s\n%s", r.name, o)
		default:
			missed.Add(1)
			t.Logf("missed: %s\n%s", r.name, o)
		}
	})
	t.Logf("Flux fails %d of %d mutants; knvet only warns of %d, and misses %d",
		failed.Load(), count, warned.Load(), missed.Load())
	assert.LessOrEqual(t, missed.Load(), int64(count/50))
}
