package helm

import (
	"slices"
	"strconv"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/helm/sdk"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// layer is some values, and where each is written.
type layer struct {
	// root stands at prefix among the values of the top chart.
	prefix  diag.Path
	root    *tree.Node
	encoded sdk.Layer
	// isDefault is set on a chart's own values.
	isDefault bool

	writtenAs  notation
	field      Field
	file       *manifest.Document
	asTextHelp string
	// linesBefore counts those of the earlier documents of its text.
	linesBefore int32
}

// notation is how a layer is written.
type notation uint8

const (
	// inArchive has no line to edit.
	inArchive notation = iota
	asFile
	// asMap, asText and asOneField are in the layer's field. The last has one line for all its values.
	asMap
	asText
	asOneField
)

// site takes a path from the root.
func (l layer) site(path diag.Path) manifest.Site {
	if l.writtenAs == asMap {
		return Field{l.field.Object, slices.Concat(l.field.Path, path)}.site()
	}
	if l.writtenAs == asText {
		if site, found := l.field.handedDown(l.root, path); found {
			return site
		}
	}
	node := l.root.At(path)
	site := l.lineSite(node.Position().Line)
	if kind := node.Kind(); l.asTextHelp != "" && (kind == tree.Int || kind == tree.Bool) {
		site.Note = "Helm reads this parameter as " + kind.String() + ", even in quotes; " + l.asTextHelp
	}
	return site
}

func (l layer) lineSite(line int32) manifest.Site {
	line = l.linesBefore + max(line, 1)
	switch l.writtenAs {
	case asFile:
		return manifest.Site{Doc: l.file, At: diag.Position{Line: line}}
	case asText:
		return l.field.lineSite(line)
	default:
		return l.field.site()
	}
}

// find follows keys and indexes from the top of the values. It returns the node, and its path from the layer's root.
func (l layer) find(keys []string) (node *tree.Node, path diag.Path) {
	node = l.root
	for i, key := range keys {
		index, err := strconv.Atoi(key)
		switch {
		case i < len(l.prefix):
			if l.prefix[i].Key != key {
				return nil, nil
			}
		case node.Kind() == tree.List && err == nil:
			path = path.Index(index)
		default:
			path = path.Key(key)
		}
		node = l.root.At(path)
	}
	return node, path
}

// overrides reports whether the layer replaces the value at a path. Only maps merge.
func (l layer) overrides(path diag.Path) bool {
	if !path.HasPrefix(l.prefix) {
		return false
	}
	node := l.root
	for _, step := range path[len(l.prefix):] {
		if node.Kind() != tree.Map {
			break
		}
		node = node.Get(step.Key)
	}
	return node != nil
}

// has takes a path from the top of the values.
func (l layer) has(path diag.Path) bool {
	return path.HasPrefix(l.prefix) && l.root.At(path[len(l.prefix):]) != nil
}
