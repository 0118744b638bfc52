package settings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// The type of knvet's own config.
const (
	APIVersion = "fn.kpt.dev/v1alpha1"
	Kind       = "Knvet"
)

// Config is an object that holds settings: a Knvet or a ConfigMap.
type Config struct {
	Object *tree.Node
	// Source is the same as a file has it, and nil if a host sent it.
	Source *manifest.Object
	// Dir is where its relative paths start.
	Dir string
	// File names it in messages, and Line is where its document starts there, or 0.
	File string
	Line int
	// Under, if set, is a config that this one is laid over.
	Under *Config
}

// Load stores the config's settings over the present ones.
func (s *Settings) Load(c Config) error {
	if c.Under != nil {
		if err := s.Load(*c.Under); err != nil {
			return err
		}
	}
	var err error
	switch kind := c.Object.Get("kind").Str(); {
	case kind == Kind:
		err = s.loadKnvet(c)
	case kind == "ConfigMap":
		err = s.loadConfigMap(c)
	case c.Object.Get("spec").IsSet() || c.Object.Get("data").IsSet() || c.Object.IsSet() && c.Object.Kind() != tree.Map:
		err = fmt.Errorf("settings come from a ConfigMap or a %s %s, not from kind %q", APIVersion, Kind, kind)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	return nil
}

func (s *Settings) loadConfigMap(c Config) error {
	if c.Object.Get("spec").IsSet() {
		return fmt.Errorf("a ConfigMap holds its settings under data; spec belongs to a %s", Kind)
	}
	return eachField(c.Object.Get("data"), "data", spellings(func(d Definition) string { return d.Name }),
		func(i int, field *tree.Node) error { return s.loadField(Definitions[i], field, c.Dir) })
}

func (s *Settings) loadKnvet(c Config) error {
	if version := c.Object.Get("apiVersion").Str(); version != APIVersion {
		return fmt.Errorf("the apiVersion of a %s is %s, not %q", Kind, APIVersion, version)
	}
	for _, field := range c.Object.Fields() {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec"}, field.Key) {
			return fmt.Errorf("unknown field %q; a %s holds its settings under spec", field.Key, Kind)
		}
	}
	return s.loadFields(c.Object.Get("spec"), diag.At("spec"), c)
}

// layerFields are the keys that a config and each entry of its fleet may have.
func layerFields() []string { return append(spellings(Definition.Field), "ignore", "severity") }

func (s *Settings) loadFields(fields *tree.Node, at diag.Path, c Config) error {
	return eachField(fields, "spec", append(layerFields(), "fleet", "sources", "crdSources"), func(i int, field *tree.Node) error {
		switch field.Key {
		case "ignore":
			return s.loadIgnore(field, at.Key("ignore"), c)
		case "severity":
			return s.loadSeverity(field)
		case "fleet":
			return s.loadFleet(field, c)
		case "crdSources":
			return s.loadCRDSources(field, c)
		case "sources":
			return s.loadSources(field, c)
		default:
			return s.loadField(Definitions[i], field, c.Dir)
		}
	})
}

// LoadCluster stores only those of a config's settings that describe a cluster.
func (s *Settings) LoadCluster(c Config) error {
	if c.Under != nil {
		if err := s.LoadCluster(*c.Under); err != nil {
			return err
		}
	}
	for _, d := range Definitions {
		if field := cmp.Or(c.Object.Get("spec", d.Field()), c.Object.Get("data", d.Name)); d.OfCluster && field != nil {
			if err := s.loadField(d, field, c.Dir); err != nil {
				return fmt.Errorf("%s: %s: %w", c.File, d.Field(), err)
			}
		}
	}
	return nil
}

func spellings(spell func(Definition) string) []string {
	names := make([]string, len(Definitions))
	for i, d := range Definitions {
		names[i] = spell(d)
	}
	return names
}

// eachField hands load each field of a map with its index among the known keys.
func eachField(parent *tree.Node, name string, known []string, load func(int, *tree.Node) error) error {
	if parent.IsSet() && parent.Kind() != tree.Map {
		return fmt.Errorf("%s is %s, not a map", name, parent.Kind())
	}
	for _, field := range parent.Fields() {
		i := slices.Index(known, field.Key)
		if i < 0 {
			return unknownKey(field.Key, known)
		}
		if err := load(i, &field); err != nil {
			return fmt.Errorf("%s: %w", field.Key, err)
		}
	}
	return nil
}

func (s *Settings) loadField(d Definition, field *tree.Node, dir string) error {
	value, err := d.read(field)
	if err != nil {
		return err
	}
	value.Dir = dir
	return d.Apply(s, value)
}

// read takes scalars as written, so that a bare 1.30 is not 1.3.
func (d Definition) read(field *tree.Node) (Value, error) {
	switch kind := field.Kind(); {
	case !field.IsSet():
		return Value{}, nil
	case kind == tree.Bool && d.Type == Boolean:
		return d.Parse(fmt.Sprint(field.Bool())), nil
	case kind < tree.List:
		return d.Parse(field.Text), nil
	case kind == tree.Map || d.Type != List:
		return Value{}, fmt.Errorf("%s is not allowed here", kind)
	}
	var value Value
	for _, item := range field.Items() {
		if !item.IsSet() || item.Kind() >= tree.List {
			return Value{}, fmt.Errorf("an entry is %s, not text", item.Kind())
		}
		value.Items = append(value.Items, item.Text)
	}
	return value, nil
}
