package kyverno

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/read/tree"
)

const (
	// maxObject is more than a server stores, and bounds what patches make.
	maxObject = 4 << 20
	// maxIndex bounds the nulls with which a JSON patch fills a list up to an index.
	maxIndex = 10_000
)

const unknownPatch = "a patch that knvet cannot apply"

var errTooLarge = errors.New("the patch is too large")

// patch applies one patch to the request, unless the rule may not apply.
func (m mutator) patch(body *mutation, scope *variable.Scope) verdict {
	var written any = body.JSONPatch
	if body.MergePatch != nil {
		written = nest(m.template, body.MergePatch)
	}
	patch, err := scope.Substitute(written)
	if err != nil {
		return m.errored(err)
	}
	if fields, isMerge := patch.(plugin.Content); isMerge && scope.Read(patch) != variable.TooCostly {
		resolved, unknown := pattern.ResolvePatch(fields, m.object())
		switch {
		case unknown != "":
			return undecided(unknown)
		case resolved == nil:
			return skipped
		}
		patch = resolved
	}
	before := m.Content(m.GVK)
	if unknown := scope.Read(patch, before); unknown != "" {
		return undecided(unknown)
	}
	return m.replace(before, patch)
}

func (m mutator) replace(before plugin.Content, patch any) verdict {
	document, _ := json.Marshal(before)
	text, isJSONPatch := patch.(string)
	var err error
	if isJSONPatch {
		document, err = applyJSONPatch(document, text)
	} else {
		document, err = m.merge(document, patch)
	}
	if err != nil && isJSONPatch && !errors.Is(err, errTooLarge) {
		cure := "set the field that the patch changes, or give the rule a precondition"
		return verdict{status: pattern.Error, message: m.because("its JSON patch does not apply", err), cure: cure}
	}
	var after unstructured.Unstructured
	switch {
	case err != nil || len(document) > maxObject || after.UnmarshalJSON(document) != nil:
		return undecided(unknownPatch)
	case equality.Semantic.DeepEqual(before, after.Object):
		return skipped
	case m.applies.truth == maybe:
		return undecided(m.applies.unknown)
	case !m.Replace(m.policy.title, after.Object):
		return undecided(unknownPatch)
	}
	return verdict{}
}

// merge knows the keys of lists only in built-in kinds, as Kyverno does.
func (m mutator) merge(document []byte, patch any) ([]byte, error) {
	data, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	if _, isCustom := m.Object().(*unstructured.Unstructured); isCustom {
		return jsonpatch.MergePatch(document, data)
	}
	return strategicpatch.StrategicMergePatch(document, data, m.Object())
}

func parseJSONPatch(text string) (jsonpatch.Patch, error) {
	root, _, err := tree.Parse([]byte(text), tree.YAML11)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(root.Plain())
	if err != nil {
		return nil, err
	}
	return jsonpatch.DecodePatch(data)
}

func applyJSONPatch(document []byte, text string) ([]byte, error) {
	operations, err := parseJSONPatch(text)
	if err != nil {
		return nil, err
	}
	padding := 0
	for _, operation := range operations {
		path, _ := operation.Path()
		for step := range strings.SplitSeq(path, "/") {
			index, _ := strconv.Atoi(step)
			padding += min(max(index, 0), maxIndex+1)
		}
	}
	if padding > maxIndex {
		return nil, errTooLarge
	}
	return operations.ApplyWithOptions(document, &jsonpatch.ApplyOptions{
		SupportNegativeIndices: true, AllowMissingPathOnRemove: true, EnsurePathExistsOnAdd: true,
		AccumulatedCopySizeLimit: maxObject,
	})
}

// fields returns the keys that lead to each field that the mutation may set. A nil field stands for any.
func (m *mutation) fields(template []string) (fields [][]string) {
	for i := range m.ForEach {
		fields = append(fields, m.ForEach[i].fields(template)...)
	}
	if m.MergePatch != nil {
		fields = append(fields, patchedFields(m.MergePatch, template)...)
	}
	if m.JSONPatch != "" {
		fields = append(fields, jsonPatchedFields(m.JSONPatch)...)
	}
	return fields
}

func patchedFields(written any, keys []string) (fields [][]string) {
	switch written := written.(type) {
	case plugin.Content:
		for _, key := range slices.Sorted(maps.Keys(written)) {
			switch anchor, name := pattern.ParseKey(key); {
			case !variable.IsLiteral(key):
				fields = append(fields, keys)
			case anchor == pattern.Plain || anchor == pattern.AddIfAbsent:
				fields = append(fields, patchedFields(written[key], append(slices.Clip(keys), name))...)
			}
		}
	case []any:
		for _, item := range written {
			fields = append(fields, patchedFields(item, keys)...)
		}
	default:
		fields = append(fields, keys)
	}
	return fields
}

// withoutVariables puts a number in the place of each variable, so that a JSON patch can be parsed.
func withoutVariables(text string) string {
	for range variable.MaxNesting {
		for _, found := range variable.Find(text) {
			text = strings.Replace(text, found, "0", 1)
		}
	}
	return text
}

func jsonPatchedFields(text string) (fields [][]string) {
	operations, err := parseJSONPatch(withoutVariables(text))
	if err != nil {
		return [][]string{nil}
	}
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for _, operation := range operations {
		path, _ := operation.Path()
		var keys []string
		for step := range strings.SplitSeq(path, "/") {
			if strings.Trim(step, "-0123456789") != "" {
				keys = append(keys, unescape.Replace(step))
			}
		}
		fields = append(fields, keys)
	}
	return fields
}
