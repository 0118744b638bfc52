package settings

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/knvet/knvet/internal/read/tree"
)

// CRDSource is a Git repository that holds CRDs or a schema catalogue.
type CRDSource struct {
	URL string
	// Dir is where a URL that is a relative path starts.
	Dir string
	// Ref is a branch, a tag or a commit. It is empty for the default branch.
	Ref string
	// Paths are files, directories and globs in the repository. With none, all of it is searched.
	Paths []string
}

// LocalPath returns the path of a source that is on this machine.
func (s CRDSource) LocalPath() (string, bool) {
	name, isFileURL := strings.CutPrefix(s.URL, "file://")
	host, _, hasHost := strings.Cut(s.URL, ":")
	if !isFileURL && hasHost && len(host) > 1 && !strings.Contains(host, "/") {
		return "", false
	}
	return Value{Dir: s.Dir}.path(name), true
}

func (s *Settings) loadCRDSources(list *tree.Node, c Config) error {
	if list.IsSet() && list.Kind() != tree.List {
		return fmt.Errorf("%s where a list of entries belongs", list.Kind())
	}
	var sources []CRDSource
	for i, item := range list.Items() {
		source, err := readCRDSource(&item)
		if err != nil {
			return fmt.Errorf("entry %d: %w", i+1, err)
		}
		source.Dir = c.Dir
		sources = append(sources, source)
	}
	// A later config is the stronger one.
	s.CRDSources = append(sources, s.CRDSources...)
	return nil
}

func readCRDSource(item *tree.Node) (source CRDSource, err error) {
	err = eachField(item, "it", []string{"url", "ref", "paths"}, func(_ int, field *tree.Node) error {
		shape := Definition{Type: Text}
		if field.Key == "paths" {
			shape.Type = List
		}
		value, err := shape.read(field)
		switch {
		case err != nil || len(value.Items) == 0:
		case field.Key == "url":
			source.URL = value.text()
		case field.Key == "ref":
			source.Ref = value.text()
		default:
			for _, pattern := range value.Items {
				source.Paths = append(source.Paths, path.Clean(strings.TrimPrefix(pattern, "/")))
			}
		}
		return err
	})
	if err != nil {
		return source, err
	}
	return source, source.validate()
}

// validate refuses what git could take for an option, a command or a refspec.
func (s CRDSource) validate() error {
	switch {
	case s.URL == "":
		return errors.New("url must name a Git repository")
	case regexp.MustCompile(`^-|^[\w+.-]*::|[[:cntrl:]]`).MatchString(s.URL):
		return errors.New("url is no address or path of a Git repository")
	case s.Ref != "" && !regexp.MustCompile(`^\w[\w./+@=,-]*$`).MatchString(s.Ref):
		return fmt.Errorf("ref %q is no branch, tag or commit", s.Ref)
	}
	for _, pattern := range s.Paths {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("paths: %q is not a valid glob", pattern)
		}
	}
	return nil
}
