package secret

import (
	"slices"
	"strings"
)

// A message may cut a long text short, so its first shortestStart bytes stand for it.
const shortestStart = 12

// texts is a set of texts to look for. A search costs the length of the message, however many they are.
type texts struct {
	// short holds those below shortestStart, and long the others, sorted by finish.
	short map[string]bool
	long  []string
	// anyStart is set if the start of a text stands for it even where no mark shows a cut.
	anyStart bool
}

func (t *texts) put(text string) {
	if len(text) >= shortestStart {
		t.long = append(t.long, text)
		return
	}
	if t.short == nil {
		t.short = map[string]bool{}
	}
	t.short[text] = true
}

// finish must follow the last put.
func (t *texts) finish() {
	slices.Sort(t.long)
	t.long = slices.Compact(t.long)
}

// atStartOf returns the length of the longest match at the start of a message, or 0.
func (t *texts) atStartOf(message string) (longest int) {
	next, _ := slices.BinarySearch(t.long, message)
	for _, neighbor := range t.long[max(next-1, 0):min(next+1, len(t.long))] {
		shared := sharedStart(neighbor, message)
		isStart := shared >= shortestStart && (t.anyStart || isCut(message[shared:]))
		if shared == len(neighbor) || isStart {
			longest = max(longest, shared)
		}
	}
	if longest > 0 {
		return longest
	}
	if len(message) >= shortestStart {
		// A longer text with the same start may lie between the message and a text that it starts with.
		if whole := t.wholeAtStartOf(message, next); whole > 0 {
			return whole
		}
	}
	for length := min(len(message), shortestStart-1); length > 0; length-- {
		if t.short[message[:length]] {
			return length
		}
	}
	return 0
}

// wholeAtStartOf finds a long text that the message starts with. next is where the message would be sorted in.
func (t *texts) wholeAtStartOf(message string, next int) int {
	for next > 0 {
		shared := sharedStart(t.long[next-1], message)
		if shared < shortestStart {
			return 0
		}
		var found bool
		if next, found = slices.BinarySearch(t.long, message[:shared]); found {
			return shared
		}
	}
	return 0
}

func sharedStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// isCut reports whether the rest of a message starts with the mark of a shortened value.
func isCut(rest string) bool {
	rest = strings.TrimPrefix(rest, `"`)
	return strings.HasPrefix(rest, "...") || strings.HasPrefix(rest, "…")
}
