package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// A value past longestEncoded is a file, which nothing prints encoded in one piece.
	longestEncoded = 1024
	// From longerThanWords on, a run of letters is a passphrase, and none of a message's own words.
	longerThanWords = 16
	// separators are the marks that names, addresses and sentences have too.
	separators = "./:-_ "
)

// escapings returns the ways in which Go, JSON, YAML and a URL spell a value.
func escapings(value string) []string {
	if len(value) > longestEncoded {
		// A message quotes only the start of so long a value.
		return append(escapings(value[:longestEncoded]), value)
	}
	inGo := strconv.Quote(value)
	inGo = inGo[1 : len(inGo)-1]
	// A string always encodes.
	inJSON, _ := json.Marshal(value)
	forms := []string{
		value, inGo, string(inJSON[1 : len(inJSON)-1]),
		strings.NewReplacer(`\"`, `"`, `'`, `\'`).Replace(inGo), strings.ReplaceAll(value, "'", "''"),
		url.QueryEscape(value), url.PathEscape(value),
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

func encoded(value string) string { return base64.StdEncoding.EncodeToString([]byte(value)) }

// fold lowers ASCII letters only, so that each byte keeps its offset.
func fold(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		if 'A' <= c && c <= 'Z' {
			folded[i] = c + 'a' - 'A'
		}
	}
	return string(folded)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// hasSymbol reports whether a text has more than letters, digits and separators.
func hasSymbol(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return r > 'z' || !isLetter(byte(r)) && !strings.ContainsRune("0123456789"+separators, r)
	})
}

// isWordLike reports whether a text could be a word, a name or an address in any message.
func isWordLike(text string) bool {
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz./:- ") == ""
}

var (
	alphanumerics = regexp.MustCompile(`[A-Za-z0-9]+`)
	apiVersion    = regexp.MustCompile(`(^|/)v\d+((alpha|beta)\d+)?$`)
)

// looksRandom reports whether a text has a run of the given length with a digit in it, or one longer than words.
func looksRandom(text string, length int) bool {
	return slices.ContainsFunc(alphanumerics.FindAllString(text, -1), func(run string) bool {
		return len(run) >= longerThanWords || len(run) >= length && hasDigit(run) && !apiVersion.MatchString(run)
	})
}

// isPasswordLike reports whether a text is unlikely to be anything but a credential.
func isPasswordLike(text string) bool {
	return len(text) >= shortestCredential && (hasSymbol(text) || looksRandom(text, shortestCredential))
}

var ordinaryName = regexp.MustCompile(`^([a-z0-9./-]*|[A-Za-z]*)$`)

// IsOrdinaryName reports whether a name or a key is made of words, as those that people give are.
func IsOrdinaryName(name string) bool {
	isRandom := hasDigit(name) && looksRandom(name, shortestStart)
	return ordinaryName.MatchString(name) && !isRandom
}
