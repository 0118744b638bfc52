//go:build conformance

package argocd

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// field is a line of testdata/sound.txtar that has a key and a value. One with a comment is never changed.
var field = regexp.MustCompile(`^([ -]*)([\w./-]+): ([^#|]+?)(,?)$`)

// oddValues are what a field may hold in place of the right one.
var oddValues = []string{
	"8080", "true", `""`, `"*"`, "-1", "1.5", `"Two Words"`, `"7"`, "[]", "{}", "null", `"a/b"`, `"other"`,
}

// line is a field of a file.
type line struct {
	file  string
	index int
}

// mutated returns the sound repositories in turn, with one mistake in each.
func mutated(t *testing.T, count, seed int) (all []*repository) {
	sound := read(t, "sound.txtar")
	for i := range count {
		random, original := rand.New(rand.NewPCG(uint64(seed), uint64(i))), sound[i%len(sound)]
		fields := original.fields()
		chosen := fields[random.IntN(len(fields))]
		lines := strings.Split(original.files[chosen.file], "\n")
		before := lines[chosen.index]
		lines[chosen.index] = mutate(random, before)

		mutant := &repository{files: maps.Clone(original.files)}
		mutant.files[chosen.file] = strings.Join(lines, "\n")
		mutant.name = fmt.Sprintf("mutant %d of %s: %s:%d is %q, not %q",
			i, original.name, chosen.file, chosen.index+1, lines[chosen.index], before)
		all = append(all, mutant)
	}
	return all
}

func (r *repository) fields() (fields []line) {
	for _, file := range slices.Sorted(maps.Keys(r.files)) {
		for i, text := range strings.Split(r.files[file], "\n") {
			// What names the repository, the cluster or the object that the test follows must stay.
			namesTrial := strings.Contains(text, "NAME") || strings.Contains(text, "REPO")
			isHeader := file == appFile && slices.ContainsFunc([]string{"apiVersion:", "kind:", "  project:"},
				func(start string) bool { return strings.HasPrefix(text, start) })
			if field.MatchString(text) && !namesTrial && !isHeader {
				fields = append(fields, line{file, i})
			}
		}
	}
	return fields
}

// mutate drops, misspells, retypes or indents a field.
func mutate(random *rand.Rand, text string) string {
	parts := field.FindStringSubmatch(text)
	indent, key, value, comma := parts[1], parts[2], parts[3], parts[4]
	switch random.IntN(8) {
	case 0:
		return ""
	case 1:
		key += "s"
	case 2:
		indent = strings.TrimPrefix(indent, "  ")
	case 3:
		cut := random.IntN(len(value))
		value = value[:cut] + value[cut+1:]
	default:
		value = oddValues[random.IntN(len(oddValues))]
	}
	return indent + key + ": " + value + comma
}
