package secret

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

var mayDefine = regexp.MustCompile(`^(Secret["'\s,}]|Secret$|SecretGenerator)`)

// MayDefine is a quick test of whether a text holds a Secret or a generator of one.
func MayDefine(text []byte) bool {
	if bytes.Contains(text, []byte("stringData")) || bytes.Contains(text, []byte("secretGenerator")) {
		return true
	}
	for {
		at := bytes.Index(text, []byte("Secret"))
		if at < 0 {
			return false
		}
		startsWord := at == 0 || !isLetter(text[at-1])
		if startsWord && mayDefine.Match(text[at:]) {
			return true
		}
		text = text[at+1:]
	}
}

// Collect returns the values of each Secret that a document is, embeds, generates or patches inline.
// load gives the content of a file that a generator names.
func Collect(root *tree.Node, load func(name string) string) (values []string) {
	root.Walk(func(path diag.Path, node *tree.Node) bool {
		switch {
		case node.Kind() == tree.String && isInlinePatch(path) && MayDefine([]byte(node.Text)):
			patch, _, _ := tree.Parse([]byte(node.Text), tree.YAML12)
			values = append(values, Collect(patch, load)...)
		case node.Kind() != tree.Map:
		case IsPatchForSecret(node, node.Get("patch")):
			values = append(values, patchedValues(node.Get("patch").Str())...)
		case isGenerator(path, node):
			values = append(values, generatedValues(node, load)...)
		case node.Get("data") == nil && node.Get("stringData") == nil:
		case Is(node):
			values = append(values, heldValues(node)...)
		}
		return true
	})
	return values
}

func isInlinePatch(path diag.Path) bool {
	return len(path) > 1 && (path[len(path)-1].Key == "patch" || path[0].Key == "patchesStrategicMerge")
}

// IsPatchForSecret reports whether a field of an entry is an inline patch, and the entry's target a Secret.
func IsPatchForSecret(entry, field *tree.Node) bool {
	return field.Kind() == tree.String && field.Key == "patch" && entry.Get("target", "kind").Str() == "Secret"
}

// patchedValues returns what the operations of a JSON patch put in a Secret's data.
func patchedValues(patch string) (values []string) {
	operations, _, _ := tree.Parse([]byte(patch), tree.YAML12)
	for _, operation := range operations.Items() {
		field, _, _ := strings.Cut(strings.TrimPrefix(operation.Get("path").Str(), "/"), "/")
		if isValuesKey(field) {
			values = append(values, Scalars(operation.Get("value"))...)
		}
	}
	return values
}

func isGenerator(path diag.Path, node *tree.Node) bool {
	return len(path) > 1 && path[len(path)-2].Key == "secretGenerator" || node.Get("kind").Str() == "SecretGenerator"
}

func generatedValues(generator *tree.Node, load func(name string) string) []string {
	values := literalsOf(generator)
	for _, file := range generator.Get("files").Items() {
		values = append(values, load(assignedValue(file.Text)))
	}
	for _, name := range slices.Concat(Scalars(generator.Get("envs")), Scalars(generator.Get("env"))) {
		for line := range strings.Lines(load(name)) {
			values = append(values, assignedValue(strings.TrimSpace(line)))
		}
	}
	return values
}

// argoCDAddress holds the keys by which a Secret of Argo CD names a cluster or a repository. Findings name them too.
var argoCDAddress = []string{"name", "server", "url", "project", "type", "namespaces"}

func heldValues(secret *tree.Node) (values []string) {
	isArgoCDs := secret.Get("metadata", "labels", "argocd.argoproj.io/secret-type") != nil
	for _, field := range slices.Concat(secret.Get("stringData").Fields(), secret.Get("data").Fields()) {
		if isArgoCDs && slices.Contains(argoCDAddress, field.Key) {
			continue
		}
		values = append(values, Scalars(&field)...)
		if decoded, err := base64.StdEncoding.DecodeString(field.Text); err == nil && utf8.Valid(decoded) {
			values = append(values, string(decoded))
		}
	}
	return values
}
