package merge

import (
	"cmp"
	"encoding/json"
	"errors"
	"reflect"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// PatchError is a client-side patch that cannot be made, or that the server refuses.
type PatchError struct {
	// List is the one of the manifest in which two entries have, or had, the same Value for the merge Key.
	// It is nil if the patch fails for another reason.
	List       diag.Path
	Key, Value string
	Err        error
}

func (e *PatchError) Error() string { return e.Err.Error() }

func clientSide(rules api.MergeRules, request api.Request, last, stored, manifest map[string]any) (Result, error) {
	var original []byte
	var lastErr error
	if last != nil {
		original, lastErr = json.Marshal(last)
	}
	modified, manifestErr := json.Marshal(manifest)
	current, storedErr := json.Marshal(stored)
	if err := errors.Join(lastErr, manifestErr, storedErr); err != nil {
		return Result{}, err
	}
	merged, err := patch(rules, original, modified, current)
	if err != nil && last != nil {
		refusal := &PatchError{Err: err}
		refusal.findList(rules.Patching, nil, request.Object, api.MustTree(last))
		return Result{}, refusal
	}
	if err != nil {
		return Result{}, err
	}
	object, _, err := tree.ParseJSON(merged)
	return Result{object, last != nil}, err
}

func patch(rules api.MergeRules, original, modified, current []byte) ([]byte, error) {
	if rules.Patching == nil {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(current, patch)
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(original, modified, current, rules.Patching, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, rules.Patching)
}

// findList looks for a list with a repeated merge key, and stops at the first that changes.
func (e *PatchError) findList(meta strategicpatch.LookupPatchMeta, path diag.Path, now, last *tree.Node) (done bool) {
	if meta == nil {
		return false
	}
	for i := range now.Fields() {
		field := &now.Children[i]
		before := last.Get(field.Key)
		if field.Kind() == tree.Map {
			if inner, _, err := meta.LookupPatchMetadataForStruct(field.Key); err == nil && e.findList(inner, path.Key(field.Key), field, before) {
				return true
			}
			continue
		}
		inner, key := mergeKeyOf(meta, field)
		if key == "" {
			continue
		}
		current, repeated := byMergeKey(field, key)
		earlier, wasRepeated := byMergeKey(before, key)
		if value := cmp.Or(repeated, wasRepeated); value != "" {
			if e.List, e.Key, e.Value = path.Key(field.Key), key, value; !reflect.DeepEqual(field.Plain(), before.Plain()) {
				return true
			}
		}
		for j := range field.Children {
			item := &field.Children[j]
			if text := textAt(item, key); current[text] == item && e.findList(inner, path.Key(field.Key).Index(j), item, earlier[text]) {
				return true
			}
		}
	}
	return false
}

func mergeKeyOf(parent strategicpatch.LookupPatchMeta, list *tree.Node) (items strategicpatch.LookupPatchMeta, key string) {
	if list.Kind() != tree.List {
		return nil, ""
	}
	items, meta, err := parent.LookupPatchMetadataForSlice(list.Key)
	if err != nil {
		return nil, ""
	}
	return items, meta.GetPatchMergeKey()
}

// byMergeKey returns the first entry for each value of the key, and a value that stands twice.
func byMergeKey(list *tree.Node, key string) (entries map[string]*tree.Node, repeated string) {
	entries = map[string]*tree.Node{}
	for i := range list.Items() {
		if text := textAt(&list.Children[i], key); entries[text] == nil {
			entries[text] = &list.Children[i]
		} else {
			repeated = cmp.Or(repeated, text)
		}
	}
	return entries, repeated
}

func textAt(entry *tree.Node, key string) string {
	if value := entry.Get(key); value != nil {
		return value.Text
	}
	return ""
}

// KeyAround returns the merge key of the innermost list on a path, with the path of that list.
func KeyAround(rules api.MergeRules, object *tree.Node, path diag.Path) (list diag.Path, key string) {
	meta := rules.Patching
	for i, step := range path {
		object = object.At(path[i : i+1])
		switch {
		case meta == nil:
			return list, key
		case step.InList:
		case object.Kind() == tree.List:
			var inner string
			if meta, inner = mergeKeyOf(meta, object); inner != "" {
				list, key = path[:i+1], inner
			}
		default:
			meta, _, _ = meta.LookupPatchMetadataForStruct(step.Key)
		}
	}
	return list, key
}
