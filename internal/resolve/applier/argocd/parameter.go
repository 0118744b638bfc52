package argocd

import (
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// parameterSource is an element of a list generator or a git generator's file: a place where parameters are written.
type parameterSource struct {
	root *tree.Node
	site func(*tree.Node, diag.Path) manifest.Site
}

func (s *applicationSet) noteElement(element manifest.Field) {
	s.parameters = append(s.parameters, parameterSource{element.Node, func(_ *tree.Node, within diag.Path) manifest.Site {
		return s.Self.Owner.Site(slices.Concat(element.Path, within))
	}})
}

func (s *applicationSet) noteFile(document *manifest.Document, root *tree.Node) {
	s.parameters = append(s.parameters, parameterSource{root, func(node *tree.Node, _ diag.Path) manifest.Site {
		return manifest.Site{Doc: document, At: node.Start}
	}})
}

// siteOf returns the line to edit for a generated value: that of the parameter which is all of it, or
// else the template's field.
func (s *applicationSet) siteOf(value *tree.Node, inTemplate diag.Path) manifest.Site {
	site := s.Self.Owner.Site(inTemplate)
	template := s.Self.At(inTemplate).Str()
	if !strings.Contains(template, "{{") || value.Str() == "" {
		return site
	}
	names := strings.FieldsFunc(template, func(r rune) bool { return strings.ContainsRune(`{}.|()" `, r) })
	for _, source := range s.parameters {
		if node, path := findParameter(source.root, nil, names, value.Text); node != nil {
			found := source.site(node, path)
			found.Key = &site
			return found
		}
	}
	return site
}

func findParameter(node *tree.Node, path diag.Path, names []string, text string) (*tree.Node, diag.Path) {
	if node.Text == text && slices.Contains(names, node.Key) {
		return node, path
	}
	for i := range node.Fields() {
		if found, at := findParameter(&node.Children[i], path.Key(node.Children[i].Key), names, text); found != nil {
			return found, at
		}
	}
	return nil, nil
}
