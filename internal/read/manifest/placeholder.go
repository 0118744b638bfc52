package manifest

import "regexp"

// scriptPlaceholder matches what sed, envsubst or a template tool is to replace. A word in capitals is one only if it
// reads like a variable: API-gateway is more likely a mistake.
var scriptPlaceholder = regexp.MustCompile(`\$[{(]?[A-Za-z_]|\{\{|<[\w -]+>|__\w+__|%[A-Z_]+%|` +
	`[A-Z]{2,}[-_][A-Z]{2,}|` +
	`(^|[^A-Za-z])(PROJECT|NAMESPACE|NAME|CLUSTER|REGION|ZONE|BUCKET|PLACEHOLDER|CHANGEME)($|[^A-Za-z])`)

// HasPlaceholder reports whether a name or a number is yet to be filled in by a script.
func HasPlaceholder(text string) bool { return scriptPlaceholder.MatchString(text) }
