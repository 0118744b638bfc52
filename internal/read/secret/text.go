// Package secret decides what in a document may be a Secret's value. Excerpts,
// diffs, findings and snapshots all ask it, so that they agree.
package secret

import (
	"bytes"
	"regexp"
	"sync"
)

// Hidden stands for text that may be a Secret's value.
const Hidden = "(hidden)"

type patterns struct{ named, kind, data, configMap, whole, declared, key, operation, patch *regexp.Regexp }

var signs = sync.OnceValue(func() patterns {
	return patterns{
		named:     regexp.MustCompile(`(?s)^.kind\W+\w*secret`),
		kind:      regexp.MustCompile(`(?m)^[^#\n]*\bkind["']?\s*:\s*["']?[A-Z]`),
		data:      regexp.MustCompile(`^[\s{,"']data["']?\s*:`),
		configMap: regexp.MustCompile(`(?m)^[^#\n]*\bkind["']?\s*:\s*["']?ConfigMap\b`),
		whole:     regexp.MustCompile(`(?ms)(^|[{,]\s*)["']?metadata["']?\s*:.*\bname["']?\s*:`),
		declared:  regexp.MustCompile(`^["']?kind["']?\s*:\s*["']?Secret\b`),
		operation: regexp.MustCompile(`^\Wop["']?\s*:`),
		patch:     regexp.MustCompile(`(?s)\bop["']?\s*:.*\bpath["']?\s*:\s*["']?/data\b|\bpath["']?\s*:\s*["']?/data\b.*\bop["']?\s*:`),
		key:       regexp.MustCompile(`^[\w./-]+$`),
	}
})

// InText reports whether a document may hold a Secret's value. It goes by the text,
// since a Secret may be unparsable, have a misspelt kind, be cut in two by a stray ---, or be
// set by a JSON patch, which does not say what it is for.
func InText(document []byte) bool {
	is, lower := signs(), append([]byte("\n"), bytes.ToLower(document)...)
	has := func(word string) bool { return bytes.Contains(lower, []byte(word)) }
	hasKind := matchesLine(document, []string{"kind"}, is.kind)
	if has("stringdata") || has("secretgenerator") || matchesAt(lower, "kind", is.named) || !hasKind {
		return true
	}
	patchesData := has("/data") && matchesAt(lower, "op", is.operation) && is.patch.Match(document)
	hasData := patchesData || matchesAt(lower, "data", is.data)
	return hasData && !matchesLine(document, []string{"ConfigMap"}, is.configMap)
}

// matchesLine tries a pattern only on the lines that have one of its words, which is far quicker than a search.
func matchesLine(text []byte, words []string, pattern *regexp.Regexp) bool {
	for _, word := range words {
		for rest := text; ; {
			at := bytes.Index(rest, []byte(word))
			if at < 0 {
				break
			}
			var line []byte
			line, rest, _ = bytes.Cut(rest[bytes.LastIndexByte(rest[:at], '\n')+1:], []byte("\n"))
			if pattern.Match(line) {
				return true
			}
		}
	}
	return false
}

// matchesAt tries a pattern from the byte before each place of a word. On a large CRD that is far quicker than a search.
func matchesAt(text []byte, word string, pattern *regexp.Regexp) bool {
	for {
		before := bytes.Index(text[1:], []byte(word))
		if before < 0 || pattern.Match(text[before:]) {
			return before >= 0
		}
		text = text[before+1:]
	}
}

// MayStart is a quick test of whether the documents that follow this one may be the rest of a Secret.
func MayStart(document []byte) bool {
	has := func(text string) bool { return bytes.Contains(document, []byte(text)) }
	return has(": Secret") || has("stringData") || has("\ndata:") && !has("\nkind: ConfigMap")
}

// IsFragment reports whether a document has no name of its own, and so may belong to the one before it.
func IsFragment(document []byte) bool { return !signs().whole.Match(document) }

// IsDeclaredIn reports whether a document says that it is a Secret. A missing --- may give it a second kind.
func IsDeclaredIn(document []byte) bool {
	rest := document
	for line := range bytes.Lines(document) {
		if bytes.HasPrefix(bytes.TrimLeft(line, `"'`), []byte("kind")) && signs().declared.Match(rest) {
			return true
		}
		rest = rest[len(line):]
	}
	return false
}

// IsConfigMap reports whether a document says that it is a ConfigMap.
func IsConfigMap(document []byte) bool { return signs().configMap.Match(document) }
