package discover

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/knvet/knvet/internal/read/workspace"
)

// testDataNames are those of directories that hold the input and the expected output of tests.
// A directory called test is as often an environment.
var testDataNames = []string{"tests", "testdata", "test-data", "fixtures", "__fixtures__", "__snapshots__"}

// testDataAround returns the outermost such directory, below the DIR, that holds a path, or "".
func (sc *scope) testDataAround(path string) (found string) {
	for dir := range workspace.Upward(path) {
		if dir == sc.named || !workspace.Within(dir, sc.named) {
			break
		}
		if slices.Contains(testDataNames, filepath.Base(dir)) {
			found = dir
		}
	}
	return found
}

// isTestData reports whether a path is checked only if a sync reads it.
func (sc *scope) isTestData(path string) bool { return sc.testDataAround(path) != "" }

// testDataNotes names the directories whose manifests were passed over.
func (s *search) testDataNotes(sc *scope) []string {
	var dirs []string
	for _, path := range sc.testData {
		if !s.coverage.synced[path] && !s.coverage.read[path] {
			dirs = append(dirs, filepath.ToSlash(sc.show(sc.testDataAround(path))))
		}
	}
	if len(dirs) == 0 {
		return nil
	}
	const format = "directories that were taken for test data, so that only what a sync reads there is checked: %d; " +
		"to check all in %s, name %[2]s/..."
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	return []string{fmt.Sprintf(format, len(dirs), dirs[0])}
}
