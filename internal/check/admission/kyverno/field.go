package kyverno

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
)

const selectionStep = `\.(\w+)|\."([^"]+)"|\[(\d+)\]`

var (
	selection = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(request\.object|element\d?|images)\b((?:` + selectionStep + `)*)`)
	})
	selectedStep = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(selectionStep) })
)

// fieldRead guesses which field of the object some queries are about: the deepest that they select.
func (c checker) fieldRead(queries string) diag.Path {
	var deepest diag.Path
	if len(c.loops) > 0 {
		deepest = c.elementPath()
	}
	for _, found := range selection().FindAllStringSubmatch(queries, -1) {
		var path diag.Path
		switch root := found[1]; {
		case root == "request.object":
			path = parseSelection(found[2])
		case root == "images" && len(c.containers()) > 0 && len(c.loops) == 0:
			path = c.containers()[0].Path.Key("image")
		case root == "element" && len(c.loops) > 0:
			path = slices.Concat(c.elementPath(), parseSelection(found[2]))
		}
		if len(path) > len(deepest) {
			deepest = path
		}
	}
	return deepest
}

func parseSelection(text string) (path diag.Path) {
	for _, step := range selectedStep().FindAllStringSubmatch(text, -1) {
		if index, err := strconv.Atoi(step[3]); err == nil {
			path = path.Index(index)
		} else {
			path = path.Key(step[1] + step[2])
		}
	}
	return path
}

// elementPath finds the innermost element in the object, or else the list that it comes from.
func (c checker) elementPath() diag.Path {
	element := c.loops[len(c.loops)-1]
	if path := c.pathOf(element.value); path != nil {
		return path
	}
	outer := c
	outer.loops = c.loops[:len(c.loops)-1]
	return outer.fieldRead(element.list)
}

// pathOf finds a map of the object by its identity, which queries keep. For an entry of images it finds the image.
func (c checker) pathOf(value any) diag.Path {
	wanted, isMap := value.(plugin.Content)
	if !isMap {
		return nil
	}
	for _, container := range c.containers() {
		if pointer, _ := wanted["jsonPointer"].(string); strings.HasPrefix(pointer, pointerTo(container)+"/") {
			return container.Path.Key("image")
		}
	}
	path, _ := search(c.object(), wanted)
	return path
}

func search(value any, wanted plugin.Content) (diag.Path, bool) {
	switch value := value.(type) {
	case plugin.Content:
		if reflect.ValueOf(value).UnsafePointer() == reflect.ValueOf(wanted).UnsafePointer() {
			return nil, true
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if path, found := search(value[key], wanted); found {
				return slices.Concat(diag.At(key), path), true
			}
		}
	case []any:
		for i, item := range value {
			if path, found := search(item, wanted); found {
				return slices.Concat(diag.Path{}.Index(i), path), true
			}
		}
	}
	return nil, false
}
