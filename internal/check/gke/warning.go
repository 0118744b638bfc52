package gke

import (
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
)

// Warning is an advisory that a package meets.
type Warning struct {
	// Its Group is set if so many objects have the warning that a report should count them, not list them.
	diag.Finding
	// Object is nil if no manifest can show the defect.
	Object *manifest.Object
}

// few is how many objects may each have their own warning of one advisory.
const few = 3

// Warnings returns one for each place where the package shows the advisory's trigger.
func (t ApplicableAdvisory) Warnings(p *Package) []Warning {
	trigger := triggers()[t.Trigger]
	matches := trigger.find(p)
	if trigger.spread == everywhere && len(matches) > 0 {
		return []Warning{t.warning(matches[0], "")}
	}
	warnings := make([]Warning, len(matches))
	for i, match := range matches {
		warnings[i] = t.warning(match, t.cause(match))
		if trigger.spread == common && len(matches) > few {
			warnings[i].Group = t.ID
		}
	}
	return warnings
}

func (t ApplicableAdvisory) cause(s Match) string {
	if s.detail != "" {
		return s.Object.String() + " " + s.detail
	}
	return s.Object.String() + " " + triggers()[t.Trigger].shows
}

func (t ApplicableAdvisory) warning(s Match, cause string) Warning {
	verb := " is affected"
	if t.exposure == possible {
		verb = " may be affected"
	}
	message := t.subject + verb + " by a known issue" + t.conditions() + ": " + t.Effect
	if cause != "" {
		message = cause + "; " + message
	}
	help := t.upgrade(t.version)
	if t.Workaround != "" {
		help += "; as a workaround, " + t.Workaround
	}
	help += " (known issues as of " + Load().Reviewed + ")"
	return Warning{Finding: diag.Finding{Path: s.Path, Message: message, Help: help}, Object: s.Object.Object}
}

// conditions gives what the defect needs besides, and knvet cannot see.
func (t ApplicableAdvisory) conditions() string {
	var conditions []string
	if len(t.assumed) > 0 {
		conditions = append(conditions, "the cluster has the feature "+strings.Join(t.assumed, " and "))
	}
	if t.When != "" {
		conditions = append(conditions, t.When)
	}
	if len(conditions) == 0 {
		return ""
	}
	return " if " + strings.Join(conditions, " and ")
}
