package kustomizer

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/kustomize"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// inEntry returns the line of a step's entry that gives a field its value. That is nil if the field is missing.
func (b *build) inEntry(step kustomize.Step, field diag.Path, value *tree.Node) manifest.Site {
	entry := b.configAt(step.Place)
	if inline := b.embedded(entry); len(inline) == 1 && step.Kind != kustomize.Affix && inline[0].node.Get("kind") != nil {
		entry = inline[0]
	}
	switch {
	case value == nil || len(field) == 0:
		return entry.site(nil)
	case step.Kind == kustomize.Generator:
		return b.inGenerator(step, entry, field, value)
	case step.Kind == kustomize.Replacement:
		return b.inReplacements(step, entry, field)
	case step.Kind == kustomize.Program:
		return entry.find(func(node *tree.Node) bool { return node.Key == value.Key && equal(node, value) })
	}
	at, _ := entry.search(func(node *tree.Node) int {
		if node.Kind() >= tree.List || node.Text == "" {
			return 0
		}
		// Of an image's parts, the one with a space in it is what a server refuses.
		isPart := node.Key != "name" && strings.Contains(value.Text, node.Text)
		return points(isPart, 1) + points(isPart && strings.ContainsAny(node.Text, " \t\n"), 1) + points(equal(node, value), 2) + points(node.Key == value.Key, 4)
	})
	return entry.site(at)
}

func (b *build) inGenerator(step kustomize.Step, entry config, field diag.Path, value *tree.Node) manifest.Site {
	switch {
	case len(field) == 2 && (field[0].Key == "data" || field[0].Key == "binaryData"):
		return b.inData(step, entry, value.Key)
	case len(field) == 3 && field[0].Key == "metadata":
		own, common := diag.At("options", field[1].Key, value.Key), diag.At("generatorOptions", field[1].Key, value.Key)
		if entry.node.At(own) != nil || step.Object != (kustomize.ID{}) {
			return entry.site(own)
		}
		return b.configAt(kustomize.Place{File: step.File, Field: common}).site(nil)
	default:
		// These are name, namespace and type.
		return entry.site(diag.At(value.Key))
	}
}

// inData finds the literal, the file or the line of an env file that gives a key.
func (b *build) inData(step kustomize.Step, entry config, key string) manifest.Site {
	for _, list := range []string{"literals", "files"} {
		for i, item := range entry.node.Get(list).Items() {
			if name, _, keyed := strings.Cut(item.Text, "="); name != key && (keyed || path.Base(name) != key) {
				continue
			}
			site := entry.site(diag.At(list).Index(i))
			if list == "files" && step.Field.HasPrefix(diag.At("configMapGenerator")) {
				site.Text = b.loadedAs(step, strings.TrimPrefix(item.Text, key+"="))
			}
			return site
		}
	}
	for _, name := range step.Loaded {
		file, line := b.file(name), 0
		for text := range bytes.Lines(file.Data) {
			line++
			if name, _, _ := strings.Cut(strings.TrimLeft(strings.TrimRight(string(text), "\r\n"), " \t"), "="); name == key {
				return withoutExcerpt(file, line, 1)
			}
		}
	}
	return entry.site(nil)
}

// loadedAs returns the file that a step has read by a relative path, or nil.
func (b *build) loadedAs(step kustomize.Step, name string) *manifest.File {
	for _, loaded := range step.Loaded {
		if strings.HasSuffix(filepath.ToSlash(loaded), path.Clean("/"+name)) {
			return b.file(loaded)
		}
	}
	return nil
}

// inReplacements finds the target that names the field, and says where the value comes from.
func (b *build) inReplacements(step kustomize.Step, entry config, field diag.Path) manifest.Site {
	holders := []config{entry}
	for _, name := range step.Loaded {
		holders = append(holders, b.configsIn(b.file(name))...)
	}
	for _, holder := range slices.Backward(holders) {
		at, found := holder.search(func(node *tree.Node) int {
			return points(node.Key == "fieldPaths" && slices.ContainsFunc(node.Children, func(item tree.Node) bool { return namesField(item.Text, field) }), 1)
		})
		// The path ends in targets[i].fieldPaths.
		if !found || len(at) < 3 {
			continue
		}
		site := holder.site(at.Index(slices.IndexFunc(holder.node.At(at).Children, func(item tree.Node) bool { return namesField(item.Text, field) })))
		if source := holder.node.At(at[:len(at)-3]).Get("source"); source != nil {
			site.Note = fmt.Sprintf("this replacement copies the value from %s of %s",
				cmp.Or(source.Get("fieldPath").Str(), "metadata.name"), strings.TrimSpace(source.Get("kind").Str()+" "+source.Get("name").Str()))
		}
		return site
	}
	return entry.site(nil)
}

// namesField reports whether a path of a replacement has the keys of a field, in order.
func namesField(fieldPath string, field diag.Path) bool {
	fieldPath = strings.ReplaceAll(fieldPath, `\.`, ".")
	for _, step := range field {
		var found bool
		if _, fieldPath, found = strings.Cut(fieldPath, step.Key); !found {
			return false
		}
	}
	return true
}
