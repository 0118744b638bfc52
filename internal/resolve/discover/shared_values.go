package discover

import (
	"slices"

	"github.com/knvet/knvet/internal/read/helm"
	"github.com/knvet/knvet/internal/read/render"
)

// dropSharedValueWarnings removes the warning of each key that does nothing for one chart,
// if another chart is given the same file and has no warning there.
func dropSharedValueWarnings(syncs []*Sync) {
	// Both hold the names of charts.
	readers, unusedIn := map[string][]string{}, map[patchEntry][]string{}
	for _, sync := range syncs {
		if chart := sync.Package.Chart; chart != nil {
			for _, path := range sync.Package.Inputs {
				readers[path] = appendNew(readers[path], chart.Name)
			}
			for _, w := range sync.Package.RenderWarnings {
				unusedIn[entryOf(w)] = appendNew(unusedIn[entryOf(w)], chart.Name)
			}
		}
	}
	servesAnother := func(w render.Finding) bool {
		return w.Rule == helm.UnusedValue && len(unusedIn[entryOf(w)]) < len(readers[w.Doc.File.Absolute]) &&
			len(readers[w.Doc.File.Absolute]) > 1
	}
	for _, sync := range syncs {
		sync.Package.RenderWarnings = slices.DeleteFunc(slices.Clone(sync.Package.RenderWarnings), servesAnother)
	}
}

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
