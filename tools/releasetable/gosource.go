package main

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/kube/release"
)

// This file reads what OpenAPI does not tell from a release's Go source.

var (
	betaList      = regexp.MustCompile(`(?s)legacyBetaEnabledByDefaultResources = .*?\n\t}`)
	betaResource  = regexp.MustCompile(`(v\d+beta\d+)\.SchemeGroupVersion\.WithResource\("(\w+)"\)`)
	lifecycleFunc = regexp.MustCompile(`func \(in \*(\w+)\) APILifecycle(Deprecated|Removed)\(\) \(major, minor int\) {\s+return 1, (\d+)`)
	gateTag       = regexp.MustCompile(`\+(?:k8s:)?featureGate=([\w,]+)`)
	// A gate has one specification or, from 1.31, a list whose last one is in force.
	gateSpecs  = regexp.MustCompile(`(?m)^\t(?:\w+\.)?(\w+): +{(Default: .*|\n(?:\t\t.*\n)+)`)
	lastSpec   = regexp.MustCompile(`(?s).*\bDefault: (true|false)([^}]*)`)
	listedGate = regexp.MustCompile(`(?m)^- name: (\w+)$`)
)

func (s *source) readBetas(kubernetes string) error {
	s.betas = map[string]bool{}
	return eachFile(filepath.Join(kubernetes, "pkg/controlplane/instance.go"), func(_ string, data []byte) error {
		for _, match := range betaResource.FindAllStringSubmatch(string(betaList.Find(data)), -1) {
			s.betas[match[1]+" "+match[2]] = true
		}
		return nil
	})
}

// gate is a feature gate in one release.
type gate struct{ on, locked, alpha, beta bool }

// readLibraryGates finds the names of the gates that libraries define, such as those of logging. Only recent releases list them.
func (s *source) readLibraryGates(kubernetes string) {
	data, _ := os.ReadFile(filepath.Join(kubernetes, "test/compatibility_lifecycle/reference/versioned_feature_list.yaml"))
	for _, match := range listedGate.FindAllStringSubmatch(string(data), -1) {
		s.libraryGates = append(s.libraryGates, match[1])
	}
}

func (s *source) readGates(kubernetes string) error {
	s.gates = map[string]gate{}
	err := eachFile(filepath.Join(kubernetes, "pkg/features/*kube_features.go"), func(_ string, data []byte) error {
		for _, match := range gateSpecs.FindAllStringSubmatch(string(data), -1) {
			if last := lastSpec.FindStringSubmatch(match[2]); last != nil {
				s.gates[match[1]] = gate{
					on: last[1] == "true" && turnedOff[s.minor] != match[1], locked: strings.Contains(last[2], "LockToDefault: true"),
					alpha: strings.Contains(last[2], ".Alpha"), beta: strings.Contains(last[2], ".Beta"),
				}
			}
		}
		return nil
	})
	if err == nil && len(s.gates) == 0 {
		return errors.New("found no feature gate in pkg/features")
	}
	return err
}

type lifecycle struct{ deprecated, removed release.Minor }

func (s *source) readLifecycles(api string) error {
	s.lifecycles = map[string]lifecycle{}
	return eachFile(filepath.Join(api, "*/*/*lifecycle.go"), func(path string, data []byte) error {
		for _, match := range lifecycleFunc.FindAllStringSubmatch(string(data), -1) {
			minor, err := strconv.Atoi(match[3])
			if err != nil {
				return err
			}
			name := typeName(path, match[1])
			life := s.lifecycles[name]
			if match[2] == "Deprecated" {
				life.deprecated = release.Minor(minor)
			} else {
				life.removed = release.Minor(minor)
			}
			s.lifecycles[name] = life
		}
		return nil
	})
}

func (s *source) readTags(api string) error {
	s.tags = map[string][]string{}
	return eachFile(filepath.Join(api, "*/*/types*.go"), func(path string, data []byte) error {
		file, err := parser.ParseFile(token.NewFileSet(), path, data, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		var owner string
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.TypeSpec:
				owner = typeName(path, node.Name.Name)
			case *ast.Field:
				if match := gateTag.FindStringSubmatch(node.Doc.Text()); match != nil && node.Tag != nil {
					name, _, _ := strings.Cut(reflect.StructTag(strings.Trim(node.Tag.Value, "`")).Get("json"), ",")
					s.tags[owner+"."+name] = strings.Split(match[1], ",")
				}
			}
		}
		return nil
	})
}

// typeName names a type that a file of k8s.io/api declares: core.v1.Pod.
func typeName(path, name string) string {
	version := filepath.Dir(path)
	return filepath.Base(filepath.Dir(version)) + "." + filepath.Base(version) + "." + name
}

// shortName turns an OpenAPI name or reference into the same form.
func shortName(name string) string {
	parts := strings.Split(name, ".")
	return strings.Join(parts[max(len(parts)-3, 0):], ".")
}
