package release

import (
	"cmp"
	_ "embed" // for the tables
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/support/nearest"
)

//go:embed table/gates.txt
var gatesTable string

// Features is all that decides how a server's code behaves. A process emulates one at a time.
type Features struct {
	Release Minor
	Gates   Gates
}

// Compare orders features by release, and then by gates.
func (f Features) Compare(other Features) int {
	return cmp.Or(cmp.Compare(f.Release, other.Release), cmp.Compare(f.Gates, other.Gates))
}

// Gates holds the feature gates that differ from a release's defaults, in order, as ",A=true,B=false".
type Gates string

// TurnsOn reports whether the gate is on, though it is off by default.
func (g Gates) TurnsOn(name string) bool {
	return g != "" && strings.Contains(string(g), ","+name+"=true")
}

// TurnsOff reports whether the gate is off, though it is on by default.
func (g Gates) TurnsOff(name string) bool {
	return g != "" && strings.Contains(string(g), ","+name+"=false")
}

// GateSettings are the gates that a user gave, by name.
type GateSettings map[string]bool

// The names that stand for every gate of a stage.
const (
	allAlpha = "AllAlpha"
	allBeta  = "AllBeta"
)

// gate holds the releases in which a feature gate can be set, by its default and by its stage.
type gate struct{ off, on, alpha, beta Set }

var gates = sync.OnceValue(func() map[string]gate {
	byName := map[string]gate{allAlpha: {}, allBeta: {}}
	for line := range strings.Lines(gatesTable) {
		if line[0] == '#' {
			continue
		}
		words, sets := strings.Fields(line), map[string]Set{}
		for _, word := range words[1:] {
			key, value, _ := strings.Cut(word, "=")
			sets[key] = parseSet(value)
		}
		byName[words[0]] = gate{sets["off"], sets["on"], sets["alpha"], sets["beta"]}
	}
	return byName
})

// ParseGates reads entries such as Name=true. Each must name a gate of some release.
func ParseGates(entries []string) (GateSettings, error) {
	settings := GateSettings{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		name = strings.TrimSpace(name)
		on, err := strconv.ParseBool(strings.TrimSpace(value))
		if err != nil {
			return nil, fmt.Errorf("%q is neither NAME=true nor NAME=false", entry)
		}
		if _, found := gates()[name]; !found {
			if right, found := nearest.To(name, slices.Collect(maps.Keys(gates()))); found {
				return nil, fmt.Errorf("there is no feature gate %q; did you mean %s?", name, right)
			}
			return nil, fmt.Errorf("Kubernetes %s to %s has no feature gate %q", Oldest, Newest, name) //nolint:staticcheck // It starts with a name.
		}
		settings[name] = on
	}
	return settings, nil
}

// With returns the release's features under the settings. A gate that the release lacks,
// or has locked, stays as it is, so that one list serves before and after an upgrade.
func (m Minor) With(settings GateSettings) Features {
	features := Features{Release: m}
	if len(settings) == 0 {
		return features
	}
	for _, name := range slices.Sorted(maps.Keys(gates())) {
		g := gates()[name]
		on, given := settings[name]
		if !given && g.alpha.Has(m) {
			on, given = settings[allAlpha]
		} else if !given && g.beta.Has(m) {
			on, given = settings[allBeta]
		}
		if given && (on && g.off.Has(m) || !on && g.on.Has(m)) {
			features.Gates += Gates(fmt.Sprintf(",%s=%t", name, on))
		}
	}
	return features
}
