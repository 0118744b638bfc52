package plugin

import (
	"github.com/google/cel-go/common/types"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

// What knvet cannot know. Each completes "it depends on".
const (
	UnknownNamespace  = "a Namespace that is neither in the repository nor in a snapshot"
	UnknownVariable   = "a variable or encrypted value that only the cluster knows"
	UnknownCaller     = "who sends the request (request.userInfo)"
	UnknownToken      = "whether the Pod gets a volume for its ServiceAccount's token"
	unknownOptions    = "the request's options"
	unknownValue      = "a value that the server or the applier fills in"
	unknownSecret     = "the values of a live Secret"
	unknownWithheld   = "a live value that the snapshot leaves out, since it may be a credential"
	unknownDefaults   = "the defaults of a kind whose CRD is not available"
	unknownConversion = "how a webhook converts the object to the policy's version"
)

// Unknown stands in Content for a value that knvet cannot know. CEL carries it
// through an expression unless the result is the same whatever the value.
func Unknown(what string) *types.Unknown { return types.NewUnknown(0, types.NewAttributeTrail(what)) }

// UnknownOf returns the words that Unknown was given.
func UnknownOf(value *types.Unknown) string {
	trails, _ := value.GetAttributeTrails(0)
	return trails[0].Variable()
}

// UnknownIn returns the words of the first value that is itself Unknown, or "".
func UnknownIn(values ...any) string {
	for _, value := range values {
		if unknown, isUnknown := value.(*types.Unknown); isUnknown {
			return UnknownOf(unknown)
		}
	}
	return ""
}

// markUnknown replaces the values at some paths, where the content has them.
func markUnknown(content Content, paths manifest.Unknown) {
	for _, path := range paths {
		replace(content, path, Unknown(UnknownVariable))
	}
}

func replace(value any, path diag.Path, with any) any {
	if len(path) == 0 {
		return with
	}
	switch step := path[0]; parent := value.(type) {
	case Content:
		if old, found := parent[step.Key]; found {
			parent[step.Key] = replace(old, path[1:], with)
		}
	case []any:
		if step.InList && step.Index < len(parent) {
			parent[step.Index] = replace(parent[step.Index], path[1:], with)
		}
	}
	return value
}

// markWithheld replaces the texts that a snapshot leaves out.
func markWithheld(value any) any {
	switch value := value.(type) {
	case string:
		if value == snapshot.Withheld {
			return Unknown(unknownWithheld)
		}
	case Content:
		for key, field := range value {
			value[key] = markWithheld(field)
		}
	case []any:
		for i, item := range value {
			value[i] = markWithheld(item)
		}
	}
	return value
}
