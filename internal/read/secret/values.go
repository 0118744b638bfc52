package secret

import (
	"bytes"
	"index/suffixarray"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// Nearness says how likely some values are to be in a text, and so how short and plain a one is looked for.
type Nearness uint8

const (
	// Elsewhere is for the values of any Secret of a run. A short one is likely a port or a user's name.
	Elsewhere Nearness = iota
	// Own is for those of the object that the text is about. knvet's own words, such as "password", stay.
	Own
	// Quoted is for those that the text's author was given, and may have put anywhere in it.
	Quoted
)

const (
	// A text shorter than shortestBare could be a part of any word, so it is recognized only in quotes.
	shortestBare = 5
	// shortestPart is the least of a value that is recognized by itself.
	shortestPart       = 6
	shortestCredential = 8
	// A value up to longestCompound may be words with delimiters between them, as user:password is.
	longestCompound = 256
)

// Values finds and hides some values in texts: whole, in any case, escaped, encoded, cut short, or in part.
// It is safe for concurrent use.
type Values struct {
	nearness Nearness
	// bare is looked for anywhere, and inQuotes between quotes. Both are folded.
	bare     texts
	inQuotes map[string]bool
	// words holds the values that are one long word. They are looked for within quoted text too.
	words map[string]bool
	// all holds every value, folded, for finding parts.
	all   []byte
	parts func() *suffixarray.Index
}

// NewValues returns the set of some values.
func NewValues(nearness Nearness, values []string) *Values {
	v := &Values{nearness: nearness, inQuotes: map[string]bool{}, words: map[string]bool{}}
	v.bare.anyStart = nearness != Elsewhere
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		v.add(strings.TrimSpace(value))
	}
	v.bare.finish()
	v.parts = sync.OnceValue(func() *suffixarray.Index { return suffixarray.New(v.all) })
	return v
}

// Set returns the parts as values to hide in the findings on their own object.
func (p Parts) Set() *Values {
	v := NewValues(Own, slices.Concat(p.Keys, p.Values))
	for _, key := range p.Keys {
		// A message names a key without quotes.
		if len(key) >= shortestBare {
			v.bare.put(fold(key))
		}
	}
	v.bare.finish()
	return v
}

// placeholder matches what stands in for a value that only the cluster knows.
var placeholder = regexp.MustCompile(`^(\$\{[A-Z_][A-Z0-9_]*\}|ENC\[[^\]]*\])$`)

func (v *Values) add(value string) {
	if value == "" || placeholder.MatchString(value) {
		return
	}
	v.all = append(append(v.all, fold(value)...), 0)
	for _, credential := range credentialsIn(value) {
		v.addWhole(credential)
	}
	v.addWhole(value)
	switch {
	case strings.Contains(value, "\n"):
		v.addLines(value)
	case len(value) <= longestCompound && !strings.Contains(value, "://"):
		v.addPieces(value, ":@;,=|/", shortestPart)
		v.addPieces(value, ":@;,=|/ ._-", shortestCredential)
	}
}

// addPieces adds what a replacement with a delimiter may copy out of a value.
func (v *Values) addPieces(value, delimiters string, shortest int) {
	for piece := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(delimiters, r) }) {
		if len(piece) >= shortest {
			v.inQuotes[fold(piece)] = true
		}
	}
}

// addLines leaves out the lines of another object's file, most of which are keys and settings that anything has.
func (v *Values) addLines(value string) {
	if v.nearness == Elsewhere {
		return
	}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); line != "" {
			v.addWhole(line)
		}
	}
}

func (v *Values) addWhole(value string) {
	if v.nearness == Elsewhere && len(value) < shortestBare {
		return
	}
	isBare := v.isFoundBare(value)
	if !isBare && len(value) >= shortestCredential {
		v.words[fold(value)] = true
	}
	for _, form := range escapings(value) {
		v.inQuotes[fold(form)] = true
		if isBare {
			v.bare.put(fold(form))
		}
	}
	if len(value) >= shortestBare && len(value) <= longestEncoded {
		v.bare.put(fold(encoded(value)))
	}
}

// isFoundBare reports whether a value is told from a message's own words without quotes around it.
func (v *Values) isFoundBare(value string) bool {
	switch v.nearness {
	case Quoted:
		return len(value) >= shortestBare-1
	case Own:
		isWord := isWordLike(value) && !strings.Contains(value, " ")
		return len(value) >= shortestStart || len(value) >= shortestBare && !isWord
	default:
		return len(value) >= shortestCredential && (!isWordLike(value) || isPasswordLike(value))
	}
}

// Public is what a reader sees anyway, so that hiding it would hide nothing.
type Public struct {
	// Names are shown beside the text. Whatever is in them stays.
	Names string
	// Source gives what is written in plain sight, and may be nil.
	// What is in that stays, unless it is a whole value that looks like a password.
	Source func() []byte
}

func (p Public) has(text string) bool {
	return strings.Contains(p.Names, text) || p.IsWritten(text)
}

// IsWritten reports whether the source has a text.
func (p Public) IsWritten(text string) bool {
	return p.Source != nil && bytes.Contains(p.Source(), []byte(text))
}

var (
	quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\B'(?:[^'\\]|\\.)*'\B`)
	identifier = regexp.MustCompile(`\w+`)
	word       = regexp.MustCompile(`[^\s"']+`)
)

// Hide puts Hidden in place of each value in a text. A nil set has none.
func (v *Values) Hide(text string, public Public) string {
	if v == nil || len(v.all) == 0 {
		return text
	}
	text = quotedText.ReplaceAllStringFunc(v.hideWhole(text, public), func(quoted string) string {
		return v.hideQuoted(quoted, public)
	})
	text = word.ReplaceAllStringFunc(text, func(word string) string {
		content := strings.Trim(word, "()[]{},.:;")
		return hiddenIf(hasSymbol(content) && v.isPart(content) && !public.has(content), word)
	})
	return alphanumerics.ReplaceAllStringFunc(text, func(run string) string {
		return hiddenIf(v.hasPart(run) && !public.has(run), run)
	})
}

func (v *Values) hideQuoted(quoted string, public Public) string {
	content := strings.TrimSuffix(quoted[1:len(quoted)-1], "...")
	if v.inQuotes[fold(strings.TrimSpace(content))] || v.isPart(content) {
		return hiddenIf(!public.has(content), quoted)
	}
	return v.hideWords(quoted, public)
}

func (v *Values) hideWords(text string, public Public) string {
	return identifier.ReplaceAllStringFunc(text, func(run string) string {
		return hiddenIf(v.words[fold(run)] && !public.has(run), run)
	})
}

// HideScalar is Hide for the whole text of a field, in which a value is recognized as it is between quotes.
func (v *Values) HideScalar(text string, public Public) string {
	if v.Hide(strconv.Quote(text), public) == Hidden {
		return Hidden
	}
	return v.hideWords(v.Hide(text, public), public)
}

func hiddenIf(hide bool, text string) string {
	if hide {
		return Hidden
	}
	return text
}

func (v *Values) hideWhole(text string, public Public) string {
	var out strings.Builder
	folded := fold(text)
	for start := 0; start < len(text); {
		end := start + v.bare.atStartOf(folded[start:])
		for end > start && end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		if end == start || isInsideWord(text, start, end) {
			out.WriteByte(text[start])
			start++
			continue
		}
		found := text[start:end]
		stays := strings.Contains(public.Names, found) || !isPasswordLike(found) && public.has(found)
		out.WriteString(hiddenIf(!stays, found))
		start = end
	}
	return out.String()
}

// isInsideWord reports whether a short match has letters of the same word beside it, as host has in ghost.
func isInsideWord(text string, start, end int) bool {
	before := start > 0 && isLetter(text[start-1])
	after := end < len(text) && isLetter(text[end])
	return end-start < shortestCredential && isWordLike(text[start:end]) && (before || after)
}

// isPart reports whether a text that is no plain word stands within some value.
func (v *Values) isPart(text string) bool {
	isPlain := !hasDigit(text) && !hasSymbol(text) || apiVersion.MatchString(text)
	if len(text) < shortestPart || isPlain {
		return false
	}
	if unescaped, err := strconv.Unquote(`"` + text + `"`); err == nil && unescaped != text && v.holds(unescaped) {
		return true
	}
	return v.holds(text) || v.holds(strings.ReplaceAll(text, `\`, ""))
}

// hasPart reports whether a run of letters and digits is a part of a value, or has one with more on either side.
func (v *Values) hasPart(run string) bool {
	if len(run) >= shortestStart && run != fold(run) && v.nearness != Elsewhere && v.holds(run) {
		return true
	}
	for start := 0; start+shortestStart <= len(run); start++ {
		if v.isPart(run[start : start+shortestStart]) {
			return true
		}
	}
	return v.isPart(run)
}

func (v *Values) holds(text string) bool { return len(v.parts().Lookup([]byte(fold(text)), 1)) > 0 }

// InLine reports whether a line of a file shows a value, or looks as if it held a password in a URL.
func (v *Values) InLine(line string, public Public) bool {
	if v.Hide(line, public) != line || WithoutPasswords(line) != line {
		return true
	}
	// A bare scalar is set off as well as one in quotes.
	return slices.ContainsFunc(scalarInLine.FindAllStringSubmatch(line, -1), func(match []string) bool {
		scalar := strings.TrimSpace(match[1])
		return (v.inQuotes[fold(scalar)] || v.isPart(scalar)) && !strings.Contains(public.Names, scalar)
	})
}

var scalarInLine = regexp.MustCompile(`(?:: +|=|^\s*- +|\[)([^\s,\]}]+)`)
