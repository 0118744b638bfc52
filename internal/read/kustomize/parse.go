package kustomize

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
)

// parse returns what kustomize's factory does. That expands aliases even where there are none, copying each
// map twice for every level above it, which takes three times as long as parsing. So it gets only lists and faults.
func (b *build) parse(data []byte) ([]*resource.Resource, error) {
	if err := checkLimits(data); err != nil {
		return nil, err
	}
	nodes, err := (&kio.ByteReader{Reader: bytes.NewReader(data), OmitReaderAnnotations: true}).Read()
	if err != nil {
		return nil, err
	}
	resources := make([]*resource.Resource, len(nodes))
	for i, node := range nodes {
		if needsExpansion(node.YNode()) {
			if err := node.DeAnchor(); err != nil {
				return nil, err
			}
		}
		if meta, err := node.GetValidatedMetadata(); err != nil || strings.HasSuffix(meta.Kind, "List") {
			return b.factory.RF().SliceFromBytes(data)
		}
		resources[i] = &resource.Resource{RNode: *node}
	}
	return resources, nil
}

// needsExpansion reports whether DeAnchor could change the node.
func needsExpansion(node *yaml.Node) bool {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if key := node.Content[i]; key.Value == "" || key.Value == "<<" || key.Tag == yaml.MergeTag {
			return true
		}
	}
	return node.Anchor != "" || node.Kind == yaml.AliasNode || slices.ContainsFunc(node.Content, needsExpansion)
}

// checkLimits holds YAML to knvet's limits before kustomize parses it.
// kustomize has none, and never returns from an alias cycle.
func checkLimits(data []byte) error {
	if len(data) < tree.MaxAliasNodes && !bytes.ContainsRune(data, '&') {
		return nil
	}
	file := &manifest.File{}
	file.SetData(data)
	for _, document := range file.Documents() {
		err := file.Err
		if err == nil {
			err = tree.CheckLimits(document.Data)
		}
		if limit, past := errors.AsType[tree.LimitError](err); past {
			return &Failure{Cause: PastLimit, Words: limit.Error()}
		} else if err != nil {
			return &Failure{Cause: AliasCycle}
		}
	}
	return nil
}
