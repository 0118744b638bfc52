package helm

import (
	"path"
	"slices"
	"strings"
)

const ignoreName = ".helmignore"

// ignoreRules are the patterns of a .helmignore. Unlike Git's, they have no **,
// and one that starts with ! matches whatever the rest of it does not.
type ignoreRules []string

func parseIgnore(data []byte) (rules ignoreRules) {
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			rules = append(rules, line)
		}
	}
	return append(rules, "templates/.?*")
}

func (rules ignoreRules) match(name string, isDir bool) bool {
	return slices.ContainsFunc(rules, func(rule string) bool {
		rule, negated := strings.CutPrefix(rule, "!")
		rule, onlyDirs := strings.CutSuffix(rule, "/")
		subject := name
		if !strings.Contains(rule, "/") {
			subject = path.Base(name)
		}
		matches, _ := path.Match(strings.TrimPrefix(rule, "/"), subject)
		return (matches && (isDir || !onlyDirs)) != negated
	})
}
