// Package explain tells the cause and cure of a code, a rule or a pasted error.
package explain

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/nearest"
)

// Find returns the topics that a query is about. The query is codes and rule
// ids, or else an error's text, where known words say more than a code does.
func Find(query string) ([]Topic, error) {
	text := normal(query)
	if text == "" {
		return nil, errors.New("give a code, a rule id or the text of an error; knvet rules lists the rules")
	}
	all := topics()
	if named := all.named(strings.FieldsFunc(regexp.MustCompile(`\bknv[ #_-]+`).ReplaceAllString(text, "knv"), isSeparator)); named != nil {
		return named, nil
	}
	var found []Topic
	// Each error starts with its code, and one paste may hold many.
	for _, part := range splitErrors(text) {
		for _, topic := range all.closest(part) {
			if !slices.ContainsFunc(found, func(t Topic) bool { return t.Name == topic.Name }) {
				found = append(found, topic)
			}
		}
	}
	if found == nil {
		return nil, all.unknown(text)
	}
	return found, nil
}

// normal undoes what terminals, chat and YAML do to a message: case, wrapping and quotes.
func normal(text string) string {
	text = strings.NewReplacer("’", "'", "‘", "'", "''", "'", `\"`, `"`, `\n`, " ").Replace(strings.ToLower(text))
	return strings.Join(strings.Fields(text), " ")
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' }

// index holds the topics of codes and rules, by name in lower case.
type index map[string]Topic

func (x index) lookup(word string) (Topic, bool) {
	if code, isCode := diag.ParseCode(word); isCode {
		word = strings.ToLower(string(code))
	}
	topic, known := x[word]
	return topic, known
}

// named returns nothing unless each word names a topic.
func (x index) named(words []string) (found []Topic) {
	for _, word := range words {
		topic, known := x.lookup(word)
		if !known {
			return nil
		}
		found = append(found, topic)
	}
	return found
}

// codePattern matches a code in an error's text or in the status of a RootSync.
const codePattern = `(?:\bknv[ #_-]?|\bcode"?: ?["']?)(\d{4})\b`

func splitErrors(text string) (parts []string) {
	start, last := 0, ""
	for _, at := range regexp.MustCompile(codePattern).FindAllStringSubmatchIndex(text, -1) {
		// An error repeats its code in its status entry and in the link at its end.
		code := text[at[2]:at[3]]
		if code != last || strings.HasPrefix(text[at[1]:], ":") && strings.Contains(text[start:at[0]], "knv"+code+":") {
			parts, start = append(parts, text[start:at[0]]), at[0]
		}
		last = code
	}
	return append(parts, text[start:])
}

// closest returns the most exact topics of one error.
func (x index) closest(text string) (found []Topic) {
	var code Topic
	if match := regexp.MustCompile(codePattern).FindStringSubmatch(text); match != nil {
		code, _ = x.lookup(match[1])
	}
	// knvet's own findings name their rule.
	for _, match := range regexp.MustCompile(`knvet explain ([a-z0-9-]+)|(?:^| )([a-z0-9]+-[a-z0-9-]+): `).FindAllStringSubmatch(text, -1) {
		if topic, known := x[match[1]+match[2]]; known {
			found = append(found, topic)
		}
	}
	if found != nil {
		return found
	}
	found = messagesIn(text, false)
	if found != nil {
		return found
	}
	// Only a catch-all gives way to a rule that does not have it as a code.
	open := code.Name == "" || code.Name == "KNV2009"
	for _, rule := range analysis.All() {
		if (open || slices.Contains(rule.Codes(), diag.Code(code.Name))) && hasAny(text, phrasesOf(rule)) {
			found = append(found, x[string(rule.ID)])
		}
	}
	switch general := messagesIn(text, true); {
	case found != nil:
		return found
	case open && regexp.MustCompile(`namespace for \S+ \S+ kind=\w+ is missing`).MatchString(text):
		return []Topic{x["no-namespace"]}
	case open && general != nil:
		return general[:1]
	case open && hasAny(text, []string{" is invalid: ", "missing required field", ": required value"}):
		return []Topic{x["invalid-value"]}
	case code.Name != "":
		return []Topic{code}
	}
	return nil
}

func messagesIn(text string, general bool) (found []Topic) {
	for _, message := range Messages() {
		if message.General == general && hasAny(text, message.Phrases) {
			found = append(found, messageTopic(message))
		}
	}
	return found
}

// phrasesOf returns a rule's symptoms, with the messages that its documentation quotes.
func phrasesOf(rule *analysis.Rule) []string {
	phrases := slices.Concat(symptoms()[string(rule.ID)], helmAndArgoSymptoms()[string(rule.ID)])
	for i, quoted := range strings.Split(normal(rule.Doc), `"`) {
		if i%2 == 1 && strings.Contains(quoted, " ") && len(quoted) > 12 {
			phrases = append(phrases, quoted)
		}
	}
	return phrases
}

func hasAny(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		before, after, hasWord := strings.Cut(phrase, "*")
		if !hasWord {
			return strings.Contains(text, phrase)
		}
		return regexp.MustCompile(regexp.QuoteMeta(before) + `\S+` + regexp.QuoteMeta(after)).MatchString(text)
	})
}

// unknown offers the nearest topic. It repeats no pasted text, which may hold a Secret's value.
func (x index) unknown(text string) error {
	names := slices.Sorted(maps.Keys(x))
	if code, isCode := diag.ParseCode(text); isCode {
		codes := slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "knv") })
		next, _ := slices.BinarySearch(codes, strings.ToLower(string(code)))
		around := strings.Join(codes[max(next-1, 0):min(next+1, len(codes))], " and ")
		around = strings.ReplaceAll(around, "knv", "KNV")
		return fmt.Errorf("%s is not one of Config Sync's codes; nearest: %s", code, around)
	}
	if meant, near := nearest.To(text, names); near {
		return fmt.Errorf("no code or rule is called %q; did you mean %s?", text, x[meant].Name)
	}
	if meant := x.sharingWords(text, names); meant != nil {
		return fmt.Errorf("that is no code, rule or error that knvet knows; nearest by its words: %s", strings.Join(meant, ", "))
	}
	return errors.New("that is no code, rule or error that knvet knows; knvet rules lists the rules")
}

// sharingWords returns the few topics whose names and titles have most of the text's words. It serves a
// description in a few words: an error's text shares a word or two with many rules, and none of them is meant.
func (x index) sharingWords(text string, names []string) (best []string) {
	asked := longWords(text)
	top := max(2, len(asked)*2/3+1)
	for _, name := range names {
		shared := slices.DeleteFunc(longWords(name+" "+x[name].Title), func(word string) bool {
			_, found := slices.BinarySearch(asked, word)
			return !found
		})
		if len(shared) > top {
			best, top = nil, len(shared)
		}
		if len(shared) == top && len(best) < 3 {
			best = append(best, x[name].Name)
		}
	}
	return best
}

// longWords returns those of five letters or more, sorted and each once.
func longWords(text string) []string {
	words := strings.FieldsFunc(normal(text), func(r rune) bool { return !unicode.IsLetter(r) })
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) < 5 })
	return slices.Compact(slices.Sorted(slices.Values(words)))
}
