package release

import (
	"math/bits"
	"strconv"
	"strings"
)

// Set is a set of the releases that knvet knows.
type Set uint64

// With returns the set with m added.
func (s Set) With(m Minor) Set { return s | 1<<(m-Oldest) }

// Has reports whether m is in the set.
func (s Set) Has(m Minor) bool { return m >= Oldest && s&(1<<(m-Oldest)) != 0 }

// First returns the oldest release of a set that is not empty.
func (s Set) First() Minor { return Oldest + Minor(bits.TrailingZeros64(uint64(s))) }

// Last returns the newest release of a set that is not empty.
func (s Set) Last() Minor { return Oldest + Minor(bits.Len64(uint64(s))-1) }

// After returns the releases of the set that are newer than m.
func (s Set) After(m Minor) Set { return s &^ (Set(0).With(m+1) - 1) }

// String spells the set as the tables do: "24-26,30-" is 1.24 to 1.26, and 1.30 to the newest.
func (s Set) String() string {
	var runs []string
	for s != 0 {
		first, last := s.First(), s.First()
		for s.Has(last + 1) {
			last++
		}
		run := strconv.Itoa(int(first)) + "-"
		if last != Newest {
			run += strconv.Itoa(int(last))
		}
		runs, s = append(runs, run), s.After(last)
	}
	return strings.Join(runs, ",")
}

func parseSet(text string) Set {
	var s Set
	for run := range strings.SplitSeq(text, ",") {
		first, last, isRun := strings.Cut(run, "-")
		for m := parseMinor(first, Oldest); isRun && m <= parseMinor(last, Newest); m++ {
			s = s.With(m)
		}
	}
	return s
}

func parseMinor(digits string, otherwise Minor) Minor {
	if digits == "" {
		return otherwise
	}
	number, _ := strconv.Atoi(digits)
	return Minor(number)
}
