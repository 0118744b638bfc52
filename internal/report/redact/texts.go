package redact

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/knvet/knvet/internal/read/secret"
)

const (
	// A text shorter than shortestBare could be a part of any word, so it is recognised only in quotes.
	shortestBare = 5
	// A message may cut a long text short, so its first shortestStart bytes stand for it.
	shortestStart = 12
)

// place is where in a message a text is looked for.
type place bool

const anywhere, inQuotes place = true, false

// texts is a set of texts to hide. A search costs the length of the message, however many they are.
type texts struct {
	// short holds those below shortestStart, and long the others in order.
	short map[string]bool
	long  []string
	// whole is set if the start of a text does not stand for it.
	whole bool
}

// add takes each line by itself too, and each as Go would quote it.
func (t *texts) add(text string, where place) {
	lines := strings.Split(text, "\n")
	if len(lines) > 1 {
		lines = append(lines, text)
	}
	for _, line := range lines {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		quoted := strconv.Quote(line)
		if where == anywhere && len(line) >= shortestBare || len(line) >= shortestStart {
			t.put(line)
			t.put(quoted[1 : len(quoted)-1])
		} else {
			t.put(quoted)
		}
	}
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

// finish must follow the last add.
func (t *texts) finish() { slices.Sort(t.long) }

// hide replaces each text in a message, unless keep, which may be nil, accepts it.
func (t *texts) hide(message string, keep func(found string) bool) string {
	if len(t.short)+len(t.long) == 0 {
		return message
	}
	var out strings.Builder
	for rest := message; rest != ""; {
		length := t.atStartOf(rest)
		switch {
		case length == 0:
			length = 1
			out.WriteByte(rest[0])
		case keep != nil && keep(rest[:length]):
			out.WriteString(rest[:length])
		default:
			for length < len(rest) && !utf8.RuneStart(rest[length]) {
				length++
			}
			out.WriteString(secret.Hidden)
		}
		rest = rest[length:]
	}
	return out.String()
}

func (t *texts) isIn(text string) bool { return t.hide(text, nil) != text }

// atStartOf returns the length of the longest match at the start of a message, or 0.
func (t *texts) atStartOf(message string) (longest int) {
	next, _ := slices.BinarySearch(t.long, message)
	for _, neighbour := range t.long[max(next-1, 0):min(next+1, len(t.long))] {
		shared := 0
		for shared < min(len(neighbour), len(message)) && neighbour[shared] == message[shared] {
			shared++
		}
		if shared == len(neighbour) || shared >= shortestStart && (!t.whole || isCut(message[shared:])) {
			longest = max(longest, shared)
		}
	}
	for length := min(len(message), shortestStart-1); length > 0 && longest == 0; length-- {
		if t.short[message[:length]] {
			longest = length
		}
	}
	return longest
}

// isCut reports whether the rest of a message starts with the mark of a shortened value.
func isCut(rest string) bool {
	rest = strings.TrimPrefix(rest, `"`)
	return strings.HasPrefix(rest, "...") || strings.HasPrefix(rest, "…")
}
