package gke

import (
	"fmt"
	"math"
	"strings"

	"github.com/knvet/knvet/internal/kube/release"
)

// build is a place in GKE's order of versions: by minor, patch, then the N of
// -gke.N. Semver would put 1.30.9-gke.N before 1.30.9.
type build uint64

const (
	buildBits = 30
	patchBits = 20
)

func (b build) version() release.Version {
	return release.Version{Minor: release.Minor(b >> (patchBits + buildBits)), Patch: int(b >> buildBits % (1 << patchBits)), Build: int(b % (1 << buildBits))}
}

// span is a run of builds, both ends included.
type span struct{ first, last build }

// spanOf returns the builds that a version stands for: 1.30 is all of 1.30.
func spanOf(v release.Version) span {
	first := build(v.Minor) << (patchBits + buildBits)
	if v.Patch == release.Unstated {
		return span{first, first + 1<<(patchBits+buildBits) - 1}
	}
	first += build(v.Patch) << buildBits
	if v.Build == release.Unstated {
		return span{first, first + 1<<buildBits - 1}
	}
	return span{first + build(v.Build), first + build(v.Build)}
}

// restOfMinor returns the builds from a version to the end of its minor.
func restOfMinor(v release.Version) span {
	return span{spanOf(v).first, spanOf(v.Minor.Version()).last}
}

func (s span) holds(b build) bool { return s.first <= b && b <= s.last }

// Range is a run of builds, written "A", "A to B", "from A" (to the end of its
// minor) or "A and later".
type Range struct {
	span
	text string
}

func (r Range) String() string { return r.text }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Range) UnmarshalText(text []byte) error {
	r.text = string(text)
	rest, toMinorEnd := strings.CutPrefix(r.text, "from ")
	rest, endless := strings.CutSuffix(rest, " and later")
	from, to, bounded := strings.Cut(rest, " to ")
	first, err := release.ParseVersion(from)
	if err != nil {
		return err
	}
	r.span = spanOf(first)
	switch {
	case bounded:
		last, err := release.ParseVersion(to)
		if err != nil {
			return err
		}
		r.last = spanOf(last).last
	case toMinorEnd:
		r.span = restOfMinor(first)
	case endless:
		r.last = math.MaxUint64
	}
	if r.last < r.first {
		return fmt.Errorf("the range %q ends before it starts", text)
	}
	return nil
}

// Fix is the first build of a minor that no longer has a defect.
type Fix struct{ release.Version }

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Fix) UnmarshalText(text []byte) (err error) {
	f.Version, err = release.ParseVersion(string(text))
	return err
}
