package apiserver

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/kube/release"
)

var deprecatedSince = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:deprecated|non-functional) (?:since|in) v1\.(\d+)`)
})

// addWarnings passes on the server's warnings, except about a field that has a fault.
func (d *decoder) addWarnings(l *locator, warnings []string) {
	if len(warnings) == 0 {
		return
	}
	for _, fault := range d.faults {
		if len(fault.Path) > 0 {
			d.doubts.add(fault.Path, doubtWithin)
			d.doubts.add(fault.Path[:len(fault.Path)-1], doubtItself)
		}
	}
	// Some strategies walk maps.
	slices.Sort(warnings)
	for _, warning := range slices.Compact(warnings) {
		if fault := adviceFault(l, warning); !d.doubts.cover(fault.Path, true) && !isPremature(warning, d.Release) {
			d.faults = append(d.faults, fault)
		}
	}
}

// isPremature recognises a warning of a deprecation that the release has yet to see.
func isPremature(warning string, m release.Minor) bool {
	if strings.Contains(warning, `"PreferClose" is deprecated`) {
		return m < 35
	}
	if strings.Contains(warning, "externalIPs is deprecated") {
		return m < 36
	}
	match := deprecatedSince().FindStringSubmatch(warning)
	if match == nil {
		return false
	}
	since, _ := strconv.Atoi(match[1])
	return release.Minor(since) > m
}

func adviceFault(l *locator, warning string) Fault {
	fault := Fault{Reason: Advice, Help: "the server only warns of this; change the field if it is not meant"}
	if isSecret(l.Request) {
		// The only warnings are the TLS library's, which can quote the data.
		fault.Path = l.locate("data[tls.crt]", nil, "").path
		fault.Message, fault.Help = "tls.crt and tls.key are not a certificate and its key", "give both in PEM form"
		return fault
	}
	path, text, found := strings.Cut(warning, ": ")
	if !found || strings.Contains(path, " ") {
		fault.Message = plainDetail(warning)
		if first, _, _ := strings.Cut(warning, " "); strings.HasPrefix(first, "spec.") {
			fault.Path = l.locate(first, nil, "").path
		}
		return fault
	}
	fault.Path = l.locate(path, nil, "").path
	if cause, cure, found := strings.Cut(text, "; use "); found {
		text, fault.Help = cause, "use "+cure
	}
	fault.Message = nameOf(fault.Path) + ": " + plainDetail(text)
	return fault
}
