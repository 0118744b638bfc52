package cause

import (
	"fmt"
	"slices"
)

// Unmatched lists the patterns that are not the first to match any of the errors.
func Unmatched(builtin, schema, rules []Error) (unmatched []string) {
	for table, errs := range map[*[]pattern][]Error{&validationPatterns: builtin, &schemaPatterns: schema, &rulePatterns: rules} {
		matched := map[int]bool{}
		for _, err := range errs {
			matched[slices.IndexFunc(*table, func(p pattern) bool { return p.matches(err.Error) })] = true
		}
		for i, p := range *table {
			if !matched[i] {
				unmatched = append(unmatched, fmt.Sprintf("%+v", p))
			}
		}
	}
	return unmatched
}
