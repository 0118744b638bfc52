//go:build conformance

package flux

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/test/conformance/cluster"
)

// field is a line of testdata/sound.yaml that has a key and a scalar.
var field = regexp.MustCompile(`^([ -]+)([\w./]+): (.+)$`)

// oddValues are what a variable may hold in place of the right value.
var oddValues = []string{"8080", "yes", "", "*", "a: b", "-1", "1.10", "Two Words", `"7"`, "[]", "null"}

// mutant is the sound repository with some of its lines changed.
type mutant struct {
	repository
	random *rand.Rand
	lines  []string
	// fields are the lines that have not been changed yet.
	fields []int
}

// mutated returns repositories with one change each. Half of them also take a right value from a Secret that knvet cannot see.
func mutated(t *testing.T, count int) (all []*repository) {
	sound, err := os.ReadFile("testdata/sound.yaml")
	require.NoError(t, err)
	for i := range count {
		m := &mutant{random: rand.New(rand.NewPCG(cluster.Seed(t), uint64(i))), lines: strings.Split(string(sound), "\n")}
		for j, line := range m.lines {
			if field.MatchString(line) {
				m.fields = append(m.fields, j)
			}
		}
		m.name, m.spec = fmt.Sprint("mutant ", i), "targetNamespace: NAMESPACE\npostBuild:\n  substitute:\n    UNUSED: x\n"
		if m.change(i%2 == 0); i%2 == 1 {
			m.hideValue()
		}
		m.files = map[string]string{"apps/app.yaml": strings.Join(m.lines, "\n")}
		all = append(all, &m.repository)
	}
	return all
}

// edit rewrites one line, given its key and its value.
func (m *mutant) edit(rewrite func(key, value string) string) {
	at := m.random.IntN(len(m.fields))
	i := m.fields[at]
	m.fields = slices.Delete(m.fields, at, at+1)
	parts := field.FindStringSubmatch(m.lines[i])
	m.lines[i] = parts[1] + rewrite(parts[2], parts[3])
	m.name += fmt.Sprintf(", line %d is %q", i+1, strings.TrimSpace(m.lines[i]))
}

// change leaves a variable unset only if that can be proved.
func (m *mutant) change(mayUnset bool) {
	m.edit(func(key, value string) string {
		odd := oddValues[m.random.IntN(len(oddValues))]
		switch choice := m.random.IntN(8); {
		case choice == 0:
			return key + "s: " + value
		case choice == 1:
			return key + ": " + odd
		case choice == 2 && mayUnset:
			return key + ": ${UNSET:=" + value + "}"
		case choice == 3 && mayUnset:
			return key + ": ${UNSET}"
		case choice == 4:
			odd = value
		}
		m.spec += "    VALUE: " + strconv.Quote(odd) + "\n"
		m.name += ", VALUE is " + strconv.Quote(odd)
		return key + `: "${VALUE}"`
	})
}

func (m *mutant) hideValue() {
	m.edit(func(key, value string) string {
		m.spec += "  substituteFrom: [{kind: Secret, name: hidden}]\n"
		m.hidden = []string{"{apiVersion: v1, kind: Secret, metadata: {name: hidden, namespace: NAMESPACE}, stringData: {HIDDEN: " + strconv.Quote(value) + "}}"}
		return key + ": ${HIDDEN}"
	})
}
