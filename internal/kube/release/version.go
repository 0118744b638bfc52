// Package release knows what each Kubernetes release serves.
package release

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"
)

// Minor is a Kubernetes release: 30 is 1.30.
type Minor int

// The releases that knvet knows.
const (
	Oldest Minor = 24
	Newest Minor = 37
)

func (m Minor) String() string { return "1." + strconv.Itoa(int(m)) }

// Unstated stands for a part that a version leaves out.
const Unstated = -1

// Version is a cluster's version, as exactly as it was given.
type Version struct {
	Minor Minor
	// Patch and Build, the N of -gke.N, may be Unstated.
	Patch, Build int
}

// Version returns the release with nothing more stated.
func (m Minor) Version() Version { return Version{Minor: m, Patch: Unstated, Build: Unstated} }

var versionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^v?1\.(\d{1,4})(?:\.(\d{1,6})(?:-gke\.(\d{1,9})|-(?:[^g]|g[^k])[\w.-]*)?(?:\+[\w.-]*)?)?$`)
})

// ParseVersion reads 1.30, v1.30.5 or 1.30.5-gke.1443001. Other vendors'
// suffixes are ignored. The release need not be one that knvet knows.
func ParseVersion(text string) (Version, error) {
	parts := versionPattern().FindStringSubmatch(text)
	if parts == nil {
		return Version{}, fmt.Errorf("%q is not a Kubernetes version such as 1.30, v1.30.5 or 1.30.5-gke.1443001", text)
	}
	number := func(digits string) int {
		if value, err := strconv.Atoi(digits); err == nil {
			return value
		}
		return Unstated
	}
	return Version{Minor: Minor(number(parts[1])), Patch: number(parts[2]), Build: number(parts[3])}, nil
}

// Check returns an error that gives the range if knvet does not know the release.
func (v Version) Check() error {
	if v.Minor < Oldest || v.Minor > Newest {
		return fmt.Errorf("%s is outside the releases that knvet knows, %s to %s", v.Minor, Oldest, Newest)
	}
	return nil
}

func (v Version) String() string {
	text := v.Minor.String()
	if v.Patch != Unstated {
		text += "." + strconv.Itoa(v.Patch)
	}
	if v.Build != Unstated {
		text += "-gke." + strconv.Itoa(v.Build)
	}
	return text
}
