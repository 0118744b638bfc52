package redact

import (
	"strings"
	"unicode"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
)

// Object returns an object's tree with a mark in place of each Secret's value. The tree keeps its shape.
func (r *Redactor) Object(o *manifest.Object) *tree.Node {
	root := o.Tree()
	if o.Is(known.CRD) {
		return root
	}
	m := &masker{
		Redactor: r, kind: o.Kind, isSecret: secret.Is(root),
		isHolder: o.Is(known.ConfigMap) && r.renders().failedHolders[o.Name],
		written:  r.writtenOf(o.Doc),
	}
	m.renderFailed = r.renders().broken[declarationOf(o)] || m.isHolder && r.renders().brokenHolders[o.Name]
	parts := secret.Within(root)
	m.ownKeys, m.ownValues = setOf(parts.Keys), setOf(parts.Values)
	// The tree was unpacked for this call, so it may be changed.
	m.mask(root, nil, false)
	return root
}

func setOf(texts []string) map[string]bool {
	set := make(map[string]bool, len(texts))
	for _, text := range texts {
		set[text] = text != ""
	}
	return set
}

// masker hides the values in one object.
type masker struct {
	*Redactor
	kind     string
	isSecret bool
	// isHolder is set on a ConfigMap that gives values to a sync whose Secrets are unknown.
	isHolder bool
	// renderFailed is set if the object gives values to a render that ended in an error.
	renderFailed bool
	// ownKeys and ownValues are those of the Secrets that the object is or holds.
	ownKeys, ownValues map[string]bool
	written            func() []byte
}

// mask works on a node's children. isCredential is set below a field that is named like one.
func (m *masker) mask(node *tree.Node, path diag.Path, isCredential bool) {
	namesCredential := m.isCredentialName(node.Get("name").Str())
	for i := range node.Children {
		child := &node.Children[i]
		at := path.Key(child.Key)
		if node.Kind() == tree.List {
			at = path.Index(i)
		}
		named := m.isCredentialName(child.Key) ||
			namesCredential && child.Key == "value" || isCredential && child.Key == ""
		switch {
		case child.Kind() >= tree.List:
			m.mask(child, at, named)
		case secret.IsPatchForSecret(node, child):
			*child = tree.Text(child.Key, secret.Hidden)
		case child.IsSet():
			if shown := m.scalar(child, at, named); shown != child.Text {
				*child = tree.Text(child.Key, shown)
			}
		}
		child.Key = m.key(child.Key)
	}
}

// key hides a value that has become a key.
func (m *masker) key(key string) string {
	isFieldName := !strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) })
	switch {
	case m.ownKeys[key]:
		return secret.Hidden
	case isFieldName, secret.IsOrdinaryName(key):
		return key
	default:
		return m.elsewhere(key)
	}
}

// isCredentialName leaves out the charts' usual word for the name of a Secret.
func (r *Redactor) isCredentialName(name string) bool {
	return r.namesCredential.Get(name, func() bool {
		return secret.IsCredentialName(name) && !strings.HasPrefix(name, "existing")
	})
}

// scalar returns what to show of a value.
func (m *masker) scalar(node *tree.Node, path diag.Path, isCredential bool) string {
	text := node.Text
	isInput := secret.IsInput(m.kind, path) || m.isHolder && path[0].Key == "data"
	isPublicOfSecret := m.isSecret && secret.IsPublic(path) && !strings.ContainsAny(text, " \n")
	switch {
	case isPublicOfSecret:
		// An alias may give a label the password too.
		return m.values().Hide(text, secret.Public{Source: func() []byte { return []byte(text) }})
	case !m.isSecret && isIdentity(path) && secret.IsOrdinaryName(text):
		return text
	case m.ownValues[text], m.isSecret && path[0].Key != "metadata", holdsSecretAsText(text):
		return secret.Hidden
	case node.Kind() == tree.Bool:
		return text
	case isInput && (isCredential || m.renderFailed):
		return secret.Hidden
	case isInput:
		return m.elsewhere(m.withoutCredentials(text))
	default:
		return m.elsewhere(text)
	}
}

func isIdentity(path diag.Path) bool {
	return len(path) == 1 || len(path) == 2 && path[0].Key == "metadata"
}

// holdsSecretAsText reports whether a text is a Secret's manifest or a patch for one.
func holdsSecretAsText(text string) bool {
	return strings.Contains(text, "stringData") && strings.Contains(text, ":") ||
		strings.Contains(text, "data") && secret.IsDeclaredIn([]byte(text))
}

// withoutCredentials hides the value on each line of a text of values that looks as if it held a password.
func (r *Redactor) withoutCredentials(text string) string {
	if !r.hasCredential(text) {
		return text
	}
	if strings.Contains(text, "PRIVATE KEY-----") {
		return secret.Hidden
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if secret.HasCredential(line) {
			lines[i] = line[:strings.IndexAny(line, ":=")+1] + " " + secret.Hidden
		}
	}
	return strings.Join(lines, "\n")
}

// elsewhere hides the values of the run's Secrets.
func (m *masker) elsewhere(text string) string {
	if m.scalarHasValue.Get(text, func() bool { return m.values().HideScalar(text, secret.Public{}) != text }) {
		text = m.values().HideScalar(text, secret.Public{Source: m.written})
	}
	return secret.WithoutPasswords(text)
}
