package manifest

import (
	"bytes"
	"regexp"
	"slices"
)

// A key at the top of a document, where one stray space or the wrong case still counts, or a key of JSON.
var (
	apiVersionLine = regexp.MustCompile(`(?im)^( ?apiVersion ?:|[\s{]*"apiVersion" *:)`)
	kindLine       = regexp.MustCompile(`(?im)^(?: ?kind ?:|[\s{]*"kind" *:)[ \t]*["']?(\w*)`)
	metadataLine   = regexp.MustCompile(`(?m)^metadata:`)
)

// HasHeader reports whether text, which need not parse, has an apiVersion and a kind at its top.
func HasHeader(text []byte) bool { return apiVersionLine.Match(text) && kindLine.Match(text) }

// HasSchema reports whether a document, which need not be parsed, has the schema of a CRD.
// Those are large, and mention all manner of kinds.
func (d *Document) HasSchema() bool { return bytes.Contains(d.Data, []byte(SchemaKey)) }

// SchemaKey is the field of a CRD that holds its schema.
const SchemaKey = "openAPIV3Schema"

// HasKind reports whether text, which need not parse, has the kind at its top.
func HasKind(text []byte, kind string) bool {
	isKind := func(match [][]byte) bool { return string(match[1]) == kind }
	return slices.ContainsFunc(kindLine.FindAllSubmatch(text, -1), isKind)
}

// ResemblesObject reports whether text has at least two of apiVersion, kind and metadata at its top.
func ResemblesObject(text []byte) bool {
	return HasHeader(text) || (metadataLine.Match(text) && (apiVersionLine.Match(text) || kindLine.Match(text)))
}
