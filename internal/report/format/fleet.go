package format

import (
	"io"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

// FleetEntry is a cluster as the fleet setting would list it.
type FleetEntry struct {
	Name  string      `json:"name"`
	Syncs []FleetSync `json:"syncs"`
}

// FleetSync is an entry point, from the root of the repository.
type FleetSync struct {
	Path string `json:"path"`
}

// GuessedFleet returns the entries that would state what a search has guessed.
// There is nothing to guess about a single entry point. root is from the working directory, as the syncs' paths are.
func GuessedFleet(syncs []diag.Sync, root string) (fleet []FleetEntry) {
	guesses, taken := 0, map[string]int{}
	for _, members := range byCluster(syncs) {
		entry := FleetEntry{Name: members[0].Cluster}
		for _, sync := range members {
			if sync.Guessed {
				entry.Syncs = append(entry.Syncs, FleetSync{pathFrom(root, sync.Path)})
			}
		}
		taken[shortName(entry.Name)]++
		if entry.Syncs != nil {
			guesses += len(entry.Syncs)
			fleet = append(fleet, entry)
		}
	}
	if guesses < 2 {
		return nil
	}
	for i, entry := range fleet {
		if short := shortName(entry.Name); taken[short] == 1 {
			fleet[i].Name = short
		} else {
			fleet[i].Name = pathFrom(root, entry.Name)
		}
	}
	return fleet
}

// shortName makes prod of clusters/prod.
func shortName(cluster string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(cluster), ".yaml"), ".yml")
}

func pathFrom(root, shown string) string {
	// Both fail only without a working directory, and then the path stays as it is shown.
	top, _ := filepath.Abs(root)
	absolute, _ := filepath.Abs(shown)
	if relative, err := filepath.Rel(top, absolute); err == nil {
		return filepath.ToSlash(relative)
	}
	return shown
}

// WriteFleet writes the entries as a part of the config file in root.
func WriteFleet(w io.Writer, fleet []FleetEntry, root string, options Options) error {
	if len(fleet) == 0 {
		return nil
	}
	t := &textWriter{colour: options.Colour}
	t.line()
	t.line(t.paint(blue, "# knvet has guessed these clusters and entry points. To settle them, put this in "+
		path.Join(filepath.ToSlash(root), ".knvet.yaml")+","))
	t.line(t.paint(blue, "# and join the entries that are one cluster. List under exclude what nothing applies."))
	t.line(configHead)
	for _, entry := range fleet {
		t.line("    - name: ", quotedIfNeeded(entry.Name))
		t.line("      syncs:")
		for _, sync := range entry.Syncs {
			t.line("        - path: ", quotedIfNeeded(sync.Path))
		}
	}
	_, err := io.WriteString(w, t.String())
	return err
}

const configHead = `apiVersion: fn.kpt.dev/v1alpha1
kind: Knvet
metadata:
  name: knvet
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  fleet:`

var (
	plainPath = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)
	yamlWord  = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`)
)

// quotedIfNeeded quotes a name unless YAML reads it as text anyway. Go's escapes, and Sanitize's, are YAML's too.
func quotedIfNeeded(text string) string {
	if plainPath.MatchString(text) && !yamlWord.MatchString(text) {
		return text
	}
	return Sanitize(strconv.Quote(text))
}
