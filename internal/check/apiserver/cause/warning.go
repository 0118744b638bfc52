package cause

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/kube/release"
)

// Warning is a warning of the server's, taken apart.
type Warning struct {
	// Field is the server's path, if the warning gives one. Labelled is set if it stood before Detail, and not in it.
	Field    string
	Labelled bool
	Detail   string
	// Advice is what the warning says to use instead, if anything.
	Advice string
	// Since is the release that deprecates what the warning is about, or zero.
	Since release.Minor
}

var deprecatedSince = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:deprecated|non-functional) (?:since|in) v1\.(\d+)`)
})

// ParseWarning takes a warning apart.
func ParseWarning(text string) Warning {
	warning := Warning{Detail: text, Since: since(text)}
	if path, detail, found := strings.Cut(text, ": "); found && !strings.Contains(path, " ") {
		warning.Field, warning.Labelled, warning.Detail = path, true, detail
		if detail, instead, found := strings.Cut(detail, "; use "); found {
			warning.Detail, warning.Advice = detail, "use "+instead
		}
	} else if first, _, _ := strings.Cut(text, " "); strings.HasPrefix(first, "spec.") {
		warning.Field = first
	}
	return warning
}

func since(warning string) release.Minor {
	switch {
	case strings.Contains(warning, `"PreferClose" is deprecated`):
		return 35
	case strings.Contains(warning, "externalIPs is deprecated"):
		return 36
	}
	match := deprecatedSince().FindStringSubmatch(warning)
	if match == nil {
		return 0
	}
	minor, _ := strconv.Atoi(match[1])
	return release.Minor(minor)
}
