package gke

import (
	"bytes"
	_ "embed" // for the advisories
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/knvet/knvet/internal/kube/release"
)

//go:embed advisories.yaml
var advisoriesFile []byte

// Catalog is the content of advisories.yaml.
type Catalog struct {
	// Reviewed is the day on which the advisories were compared with Google's pages.
	Reviewed   string
	Advisories []*Advisory
}

// Advisory is one published defect. docs/contributing.md describes the fields.
type Advisory struct {
	ID, Effect         string
	Runs               Side
	Affected, Unstated []Range
	Fixed              []Fix
	FixNeeds           string `yaml:"fixNeeds"`
	Trigger            string
	Features           []string
	When, Workaround   string
}

// Side is the part of a cluster whose version counts. It is empty if the source does not say.
type Side string

// The sides.
const (
	ControlPlane Side = "control-plane"
	Nodes        Side = "nodes"
)

// Load returns the advisories, which it parses on first use.
var Load = sync.OnceValue(func() *Catalog {
	decoder := yaml.NewDecoder(bytes.NewReader(advisoriesFile))
	decoder.KnownFields(true)
	var catalog Catalog
	if err := decoder.Decode(&catalog); err != nil {
		panic(fmt.Errorf("advisories.yaml: %w", err))
	}
	return &catalog
})

// RulePrefix starts the id of every advisory's rule.
const RulePrefix = "gke-"

// Rule returns the id under which the advisory is reported.
func (a *Advisory) Rule() string { return RulePrefix + a.ID }

// Doc describes the advisory: a sentence, then the details.
func (a *Advisory) Doc() string {
	lines := []string{"On some builds of GKE " + a.Effect + ".", ""}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, "- "+label+": "+text)
		}
	}
	add("Affected", join(a.Affected))
	add("Not stated, so possibly affected", join(a.Unstated))
	if len(a.Fixed) == 0 {
		add("Fixed", "not stated")
	}
	add("Fixed, each for its own minor", join(a.Fixed))
	add("The fix also needs", a.FixNeeds)
	add("Version that counts", map[Side]string{ControlPlane: "the control plane's", Nodes: "the nodes'"}[a.Runs])
	if shows := triggers()[a.Trigger].shows; shows != "" {
		add("Reported if an object", shows)
	}
	add("Cluster features", strings.Join(a.Features, ", "))
	add("Strikes if", a.When)
	add("Workaround", a.Workaround)
	return strings.Join(lines, "\n") + "\n\nFrom GKE's known issues as of " + Load().Reviewed + "."
}

func join[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ", ")
}

// upgrade says which build to move to from a version that has the defect.
func (a *Advisory) upgrade(from release.Version) string {
	i := slices.IndexFunc(a.Fixed, func(fix Fix) bool { return fix.Minor >= from.Minor })
	if i < 0 {
		return "no fix is stated for " + from.Minor.String()
	}
	fix := a.Fixed[i]
	advice := "move to " + fix.String() + " or a later " + fix.Minor.String() + " build"
	if fix.Patch == release.Unstated {
		advice = "move to " + fix.String()
	}
	lacking := slices.DeleteFunc(slices.Clone(a.Affected), func(r Range) bool {
		return r.first != r.last || !restOfMinor(fix.Version).holds(r.first)
	})
	if len(lacking) > 0 {
		advice += " (but not " + join(lacking) + ", listed as affected)"
	}
	if a.FixNeeds != "" {
		advice += ", and use " + a.FixNeeds
	}
	if fix.Minor != from.Minor {
		return "no fix is stated for " + from.Minor.String() + ", so " + advice
	}
	return advice
}
