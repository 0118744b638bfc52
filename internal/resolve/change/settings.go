package change

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/internal/resolve/target"
)

// reportSettings are those by which a change could hide its own faults, in the spellings of both kinds of config.
var reportSettings = []string{
	"exclude", "ignore", "severity", "clusters", "failOn", "fail-on", "unknownKinds", "unknown-kinds",
}

// mostEntries is how many added or removed entries a note names.
const mostEntries = 5

// noteSettings names each change to one of reportSettings. config is the file that --config names, or "".
func (c *Change) noteSettings(config string) {
	paths := c.files.paths
	if config != "" {
		paths = []string{workspace.RealPath(c.files.now, config)}
	}
	for _, path := range paths {
		mayBeConfig := config != "" || source.IsManifestName(path)
		if !mayBeConfig || !c.files.has(path) {
			continue
		}
		was, is := settingsIn(c.files.base, path, config != ""), settingsIn(c.files.now, path, config != "")
		for _, name := range reportSettings {
			words := slices.Concat(listed("adds", without(is[name], was[name])), listed("removes", without(was[name], is[name])))
			if len(words) == 0 {
				continue
			}
			c.note(fmt.Sprintf("the change alters %s in %s: it %s", name, c.files.show(path), strings.Join(words, ", and ")))
			// What only one side checks is not compared.
			c.partial = c.partial || name == "exclude" || name == "clusters"
		}
	}
}

// settingsIn returns the entries of each of reportSettings in a file, which may be absent.
func settingsIn(files workspace.FS, path string, isConfig bool) map[string][]string {
	file := &manifest.File{Name: filepath.Base(path), Path: path, Absolute: path, Explicit: true}
	file.Load(files)
	configs := source.ObjectsOfKind(file, settings.Kind)
	if isConfig && len(configs) == 0 {
		configs = source.ObjectsOfKind(file, known.ConfigMap.Kind)
	}
	entries := map[string][]string{}
	for _, config := range configs {
		collectEntries(config.Tree().Get("spec"), "", entries)
		collectEntries(config.Tree().Get("data"), "", entries)
	}
	return entries
}

// collectEntries also reads the layers of the fleet. where says which of them it is in.
func collectEntries(layer *tree.Node, where string, entries map[string][]string) {
	for _, field := range layer.Fields() {
		if slices.Contains(reportSettings, field.Key) {
			for _, entry := range entriesOf(&field) {
				entries[field.Key] = append(entries[field.Key], entry+where)
			}
			continue
		}
		for _, item := range field.Items() {
			collectEntries(&item, where+" for "+item.Get("name").Str()+item.Get("path").Str(), entries)
		}
	}
}

func entriesOf(setting *tree.Node) (entries []string) {
	if setting.Kind() < tree.List {
		return settings.SplitList(setting.Text)
	}
	for _, child := range setting.Children {
		text := child.Text
		if child.Kind() >= tree.List {
			// A parsed tree always has a JSON form.
			data, _ := json.Marshal(child.Plain())
			text = string(data)
		}
		if setting.Kind() == tree.Map {
			text = child.Key + ": " + text
		}
		entries = append(entries, text)
	}
	return entries
}

func without(entries, others []string) []string {
	set := make(map[string]bool, len(others))
	for _, other := range others {
		set[other] = true
	}
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool { return set[entry] })
}

// listed gives "adds a, b", or nothing for no entries.
func listed(verb string, entries []string) []string {
	switch {
	case len(entries) == 0:
		return nil
	case len(entries) > mostEntries:
		shown := strings.Join(entries[:mostEntries], ", ")
		return []string{fmt.Sprintf("%s %s and %d more", verb, shown, len(entries)-mostEntries)}
	default:
		return []string{verb + " " + strings.Join(entries, ", ")}
	}
}

// noteAnnotations names the objects whose ignore annotation the change adds to.
func (c *Change) noteAnnotations() {
	var entries []string
	for _, t := range target.FirstVersions(c.Head) {
		for _, object := range t.Placed {
			is, _ := object.Annotation(known.Ignore)
			if is == "" || t.Base == nil {
				continue
			}
			var was string
			if earlier, existed := t.Earlier(object); existed {
				was, _ = earlier.Annotation(known.Ignore)
			}
			for _, rule := range without(settings.SplitList(is), settings.SplitList(was)) {
				entries = append(entries, rule+" on "+object.ID().String())
			}
		}
	}
	slices.Sort(entries)
	for _, words := range listed("adds", slices.Compact(entries)) {
		c.note("the change alters " + known.Ignore + " annotations: it " + words)
	}
}
