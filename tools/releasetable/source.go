package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/kube/release"
)

// source is what one release's modules say.
type source struct {
	minor release.Minor
	// paths and schemas come from the OpenAPI documents, which are made with every API and gate on.
	paths   map[string]pathItem
	schemas map[string]*openAPISchema
	// betas holds the beta resources that are on by default, as "v1beta1 cronjobs".
	betas map[string]bool
	// lifecycles is keyed by type name, and tags by type and field name.
	lifecycles   map[string]lifecycle
	tags         map[string][]string
	gates        map[string]gate
	libraryGates []string
}

type pathItem struct{ Get, Post, Patch *operation }

type operation struct {
	GVK schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
}

type openAPISchema struct {
	Ref                  string `json:"$ref"`
	AllOf                []*openAPISchema
	Type, Format         string
	Items                *openAPISchema
	Properties           map[string]*openAPISchema
	AdditionalProperties *openAPISchema
	Default              json.RawMessage
	GVKs                 []schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
	ListType             string                    `json:"x-kubernetes-list-type"`
	ListMapKeys          []string                  `json:"x-kubernetes-list-map-keys"`
	PatchStrategy        string                    `json:"x-kubernetes-patch-strategy"`
	PatchMergeKey        string                    `json:"x-kubernetes-patch-merge-key"`
}

// patchToRead is 0, but for a release whose first patch had a faulty schema: 1.26.0 gave a container's claims no key.
var patchToRead = map[release.Minor]int{26: 1}

func load(m release.Minor) (*source, error) {
	kubernetes, err := download(fmt.Sprintf("k8s.io/kubernetes@v1.%d.%d", m, patchToRead[m]))
	if err != nil {
		return nil, err
	}
	api, err := download(fmt.Sprintf("k8s.io/api@v0.%d.%d", m, patchToRead[m]))
	if err != nil {
		return nil, err
	}
	s := &source{minor: m}
	if err := s.readOpenAPI(kubernetes); err != nil {
		return nil, err
	}
	if err := s.readBetas(kubernetes); err != nil {
		return nil, err
	}
	if err := s.readGates(kubernetes); err != nil {
		return nil, err
	}
	s.readLibraryGates(kubernetes)
	if err := s.readLifecycles(api); err != nil {
		return nil, err
	}
	return s, s.readTags(api)
}

// readOpenAPI needs both formats: only version 3 has defaults, and before 1.28 only version 2 has APIService.
func (s *source) readOpenAPI(kubernetes string) error {
	s.paths, s.schemas = map[string]pathItem{}, map[string]*openAPISchema{}
	if err := eachFile(filepath.Join(kubernetes, "api/openapi-spec/swagger.json"), s.addDocument); err != nil {
		return err
	}
	return eachFile(filepath.Join(kubernetes, "api/openapi-spec/v3/api*.json"), s.addDocument)
}

func (s *source) addDocument(_ string, data []byte) error {
	var document struct {
		Paths       map[string]pathItem
		Definitions map[string]*openAPISchema
		Components  struct{ Schemas map[string]*openAPISchema }
	}
	if err := json.Unmarshal(data, &document); err != nil {
		return err
	}
	maps.Copy(s.paths, document.Paths)
	for _, schemas := range []map[string]*openAPISchema{document.Definitions, document.Components.Schemas} {
		for name, definition := range schemas {
			s.schemas[shortName(name)] = definition
		}
	}
	return nil
}

// eachFile fails if nothing matches, which means that a release has moved its files.
func eachFile(pattern string, read func(path string, data []byte) error) error {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		return fmt.Errorf("no file matches %s", pattern)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err == nil {
			err = read(path, data)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}
