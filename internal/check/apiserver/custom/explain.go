package custom

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/compat"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/check/apiserver/explain"
	"github.com/knvet/knvet/internal/diag"
)

// explainSchema turns the strategy's errors and warnings into faults, one to a field.
func (o *object) explainSchema(errs field.ErrorList, warnings []string) {
	ofMetadata, said := map[string][]cause.Error{}, map[string]bool{}
	for _, c := range o.settleBranches(o.locateAll(errs)) {
		key := c.Path.String()
		if length, found := o.metadataOwner(c.Path); found {
			c.Field = c.Path[length:].String()
			ofMetadata[c.Path[:length].String()] = append(ofMetadata[c.Path[:length].String()], c.Error)
			continue
		}
		if said[key] || o.masked.Covers(c.Path, c.Node != nil) {
			continue
		}
		said[key] = true
		o.faults = append(o.faults, o.schemaFault(c))
		o.faultyPaths = append(o.faultyPaths, c.Path)
	}
	o.explainMetadata(ofMetadata, warnings)
}

// locateAll classifies and locates the errors that the release raises.
func (o *object) locateAll(raw field.ErrorList) []explain.Error {
	errs := make([]explain.Error, 0, len(raw))
	for _, err := range cause.ClassifySchema(raw) {
		if o.Release >= compat.FirstWithNumberRanges || err.Cause != cause.NumberOutOfFormat && err.Cause != cause.BoundOutOfFormat {
			errs = append(errs, explain.Error{Error: err, Location: o.locate(err.Field)})
		}
	}
	slices.SortStableFunc(errs, func(a, b explain.Error) int {
		return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(b.Type, a.Type), cmp.Compare(a.Detail, b.Detail))
	})
	return errs
}

// locate reads a path of the server's, in which a key may hold dots and brackets, by the keys that the content has.
func (o *object) locate(serverPath string) explain.Location {
	var path diag.Path
	var value any = o.content.Object
	for rest := serverPath; rest != ""; {
		bracketed := rest[0] == '['
		if bracketed || rest[0] == '.' {
			rest = rest[1:]
		}
		fields, isMap := value.(map[string]any)
		name := leadingKey(rest, fields, bracketed)
		if rest = rest[len(name):]; bracketed {
			rest = strings.TrimPrefix(rest, "]")
		}
		i, notIndex := strconv.Atoi(name)
		if isMap || notIndex != nil || !bracketed {
			path, value = path.Key(name), fields[name]
			continue
		}
		items, _ := value.([]any)
		if path, value = path.Index(i), nil; i >= 0 && i < len(items) {
			value = items[i]
		}
	}
	return explain.Location{Path: path, Node: o.nodeAt(path)}
}

// leadingKey returns the longest key of the map that text starts with, or else the text up to its first separator.
func leadingKey(text string, fields map[string]any, bracketed bool) string {
	separators := ".["
	if bracketed {
		separators = "]"
	}
	for end := len(text); ; {
		previous := strings.LastIndexAny(text[:end], separators)
		if _, found := fields[text[:end]]; found || previous < 0 {
			return text[:end]
		}
		end = previous
	}
}

// schemaFault puts an error into words.
func (o *object) schemaFault(c explain.Error) api.Fault {
	if c.Type == field.ErrorTypeDuplicate && len(c.Path) > 0 && c.Path[len(c.Path)-1].InList && c.Node != nil {
		fault := decode.RepeatedEntryFault(c.Path, c.Node, o.schemaAt(c.Path[:len(c.Path)-1]).XListMapKeys)
		if !o.ServerSide {
			fault.Reason = api.Invalid // Validation refuses it too.
		}
		return fault
	}
	if o.isInSecret(c.Path) {
		return api.Fault{Reason: api.Invalid, Finding: diag.Finding{
			Path:    c.Path,
			Message: api.NameOf(c.Path) + " does not fit its schema",
			Help:    "see " + o.kind.origin,
		}}
	}
	if isOfChoice(c) {
		return o.choiceFault(c)
	}
	detail, help := constraintWords(c.Error)
	if c.Type == field.ErrorTypeTypeInvalid {
		c.Type = field.ErrorTypeInvalid
	}
	if help == "" {
		return explain.Fault(o.Request, c)
	}
	name, value := explain.Subject(o.Request, c)
	return api.Fault{Reason: api.Invalid, Finding: diag.Finding{
		Path: c.Path, Message: explain.Sentence(name, value, "is invalid", detail), Help: help,
	}}
}

// constraintWords rewords the schema validator's own details. It gives no help for others.
func constraintWords(err cause.Error) (reworded, help string) {
	if err.Cause == cause.Format {
		format := err.Format()
		examples := map[string]string{
			"date-time": "2006-01-02T15:04:05Z", "datetime": "2006-01-02T15:04:05Z", "date": "2006-01-02", "duration": "1h30m",
			"uri": "https://example.com/path", "email": "name@example.com", "hostname": "www.example.com",
			"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "cidr": "192.0.2.0/24", "byte": "YmFzZTY0, in base64",
		}
		if examples[format] == "" {
			return "must have the format " + format, "write it in that format"
		}
		return "must have the format " + format, "write it as " + examples[format]
	}
	helps := map[cause.Cause]string{
		cause.Pattern:           "change it to fit the pattern",
		cause.BelowMinimum:      "raise the value",
		cause.AboveMaximum:      "lower the value",
		cause.NumberOutOfFormat: "use a number nearer to zero",
		cause.NotMultiple:       "round it to such a multiple",
		cause.TooShort:          "lengthen it",
		cause.TooFew:            "add what it lacks",
		cause.BoundOutOfFormat:  "correct the minimum, maximum or multipleOf in the CRD",
	}
	return strings.Replace(err.Detail, "should ", "must ", 1), helps[err.Cause]
}
