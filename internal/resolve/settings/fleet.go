package settings

import (
	"errors"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// FleetCluster is an entry of spec.fleet.
type FleetCluster struct {
	Layer
	Name   string
	Labels map[string]string
	Syncs  []*EntryPoint
}

// EntryPoint is a directory or file that is applied to a cluster of the fleet.
type EntryPoint struct {
	Layer
	Path string
}

// Layer is the settings that an entry of the fleet holds.
type Layer struct {
	// Object is the config, and Field leads to the entry there.
	Object *manifest.Object
	Field  diag.Path

	fields *tree.Node
	config Config
	// paths are those that its settings name.
	paths []string
}

// LoadLayer stores the entry's settings over the present ones.
func (s *Settings) LoadLayer(l Layer) error { return s.loadFields(l.fields, l.Field, l.config) }

// Source is an entry of spec.sources: the directory that stands for a repository.
type Source struct{ URL, Path string }

// readLayer checks an entry's settings. It hands each of the entry's own keys to load.
func readLayer(entry *tree.Node, at diag.Path, c Config, own []string, load func(*tree.Node) error) (Layer, error) {
	isOwn := func(field *tree.Node) bool { return slices.Contains(own, field.Key) }
	err := eachField(entry, "it", append(layerFields(), own...), func(_ int, field *tree.Node) error {
		if isOwn(field) {
			return load(field)
		}
		return nil
	})
	if err != nil || !entry.IsSet() {
		return Layer{}, err
	}
	layer := Layer{Object: c.Source, Field: at, config: c, fields: entry.Filter(func(field *tree.Node) bool { return !isOwn(field) })}
	var loaded Settings
	err = loaded.LoadLayer(layer)
	layer.paths = loaded.Paths()
	return layer, err
}

func (s *Settings) loadFleet(list *tree.Node, c Config) error {
	s.Fleet = nil
	names := map[string]bool{}
	return eachEntry(list, func(i int, entry *tree.Node) (err error) {
		cluster, at := &FleetCluster{}, diag.At("spec", "fleet").Index(i)
		cluster.Layer, err = readLayer(entry, at, c, []string{"name", "labels", "syncs"}, func(field *tree.Node) (err error) {
			switch field.Key {
			case "name":
				cluster.Name, err = readText(field)
			case "labels":
				cluster.Labels, err = readLabels(field)
			default:
				cluster.Syncs, err = readEntryPoints(field, at.Key("syncs"), c)
			}
			return err
		})
		switch {
		case err != nil:
			return err
		case cluster.Name == "":
			return errors.New("name must say which cluster it is")
		case names[cluster.Name]:
			return fmt.Errorf("an earlier cluster is named %s too", cluster.Name)
		}
		s.Fleet, names[cluster.Name] = append(s.Fleet, cluster), true
		return nil
	})
}

func readEntryPoints(list *tree.Node, at diag.Path, c Config) (syncs []*EntryPoint, err error) {
	err = eachEntry(list, func(i int, entry *tree.Node) (err error) {
		sync := &EntryPoint{}
		sync.Layer, err = readLayer(entry, at.Index(i), c, []string{"path"}, func(field *tree.Node) (err error) {
			sync.Path, err = readText(field)
			return err
		})
		if err == nil && sync.Path == "" {
			return errors.New("path must name the directory or file that is applied")
		}
		sync.Path, syncs = Value{Dir: c.Dir}.path(sync.Path), append(syncs, sync)
		return err
	})
	return syncs, err
}

func readLabels(node *tree.Node) (map[string]string, error) {
	if node.IsSet() && node.Kind() != tree.Map {
		return nil, fmt.Errorf("%s where a map belongs", node.Kind())
	}
	labels := map[string]string{}
	for _, label := range node.Fields() {
		value, err := readText(&label)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", label.Key, err)
		}
		labels[label.Key] = value
	}
	return labels, nil
}

func (s *Settings) loadSources(list *tree.Node, c Config) error {
	return eachEntry(list, func(_ int, entry *tree.Node) error {
		var source Source
		texts := []*string{&source.URL, &source.Path}
		err := eachField(entry, "it", []string{"url", "path"}, func(i int, field *tree.Node) (err error) {
			*texts[i], err = readText(field)
			return err
		})
		if err == nil && (source.URL == "" || source.Path == "") {
			return errors.New("it needs a url, and the path that stands for it")
		}
		source.Path = Value{Dir: c.Dir}.path(source.Path)
		s.Sources = append([]Source{source}, s.Sources...)
		return err
	})
}

func eachEntry(list *tree.Node, load func(int, *tree.Node) error) error {
	if list.IsSet() && list.Kind() != tree.List {
		return fmt.Errorf("%s where a list of entries belongs", list.Kind())
	}
	for i, entry := range list.Items() {
		if err := load(i, &entry); err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return nil
}

func readText(field *tree.Node) (string, error) {
	value, err := Definition{Type: Text}.read(field)
	if len(value.Items) == 0 {
		return "", err
	}
	return value.text(), err
}
