package format

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/knvet/knvet/internal/read/secret"
)

// Sanitize makes users' text safe to print on one line of a terminal or a CI log.
// Control characters, those that reorder text, and what starts a CI runner's
// command are written as escapes, and the password of a URL is hidden.
func Sanitize(text string) string { return sanitizeExcept(text, "") }

// sanitizeExcept is Sanitize, but keeps the given control characters.
func sanitizeExcept(text, kept string) string {
	text = secret.WithoutPasswords(text)
	// GitHub's runner trims a line before it looks for ::.
	command := -1
	if rest := strings.TrimLeftFunc(text, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		command = len(text) - len(rest)
	}
	var safe strings.Builder
	safe.Grow(len(text))
	for i, r := range text {
		switch {
		case i == command || opensCommand(text, i):
			fmt.Fprintf(&safe, `\x%02x`, r)
		case isActive(r) && !strings.ContainsRune(kept, r):
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func isActive(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// opensCommand reports whether text[i] is the bracket of ##[, ##vso[ or
// ##teamcity[, which runners obey anywhere in a line.
func opensCommand(text string, i int) bool {
	return text[i] == '[' && strings.HasSuffix(strings.TrimRightFunc(text[:i], unicode.IsLetter), "##")
}

// WriteJSON writes a value as indented JSON. Its strings decode to what they
// were, and are as safe to print as Sanitize's.
func WriteJSON[T any](w io.Writer, value T) error {
	var plain, safe strings.Builder
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	text := plain.String()
	safe.Grow(len(text))
	for i, r := range text {
		if isActive(r) && r != '\n' || opensCommand(text, i) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, safe.String())
	return err
}
