package record

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/knvet/knvet/internal/check/admission/quota"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/resolve/depends"
	"github.com/knvet/knvet/internal/resolve/snapshot"
)

// definingGroups hold the schemas and policies that checks run, so their content stays whole.
var definingGroups = []string{known.CRD.Group, "admissionregistration.k8s.io", known.ConstraintTemplate.Group, "constraints.gatekeeper.sh"}

// withhold replaces the texts that may be credentials and that no check needs. A policy's param is needed whole.
func withhold(object *unstructured.Unstructured, isParam bool) {
	annotations := object.GetAnnotations()
	for key, text := range annotations {
		var lastApplied map[string]any
		switch {
		case key == corev1.LastAppliedConfigAnnotation && json.Unmarshal([]byte(text), &lastApplied) == nil:
			// A client-side apply needs its fields, to tell which of them it removes.
			withhold(&unstructured.Unstructured{Object: lastApplied}, false)
			// What came from JSON encodes.
			encoded, _ := json.Marshal(lastApplied)
			annotations[key] = string(encoded) + "\n"
		case key == depends.Mutation || slices.Contains(harmless, key):
		case mayBeCredential(key, text) || strings.ContainsAny(text, "{\n"):
			// Several tools keep a copy of the manifest in an annotation.
			annotations[key] = snapshot.Withheld
		}
	}
	if len(annotations) > 0 {
		object.SetAnnotations(annotations)
	}
	kind := object.GroupVersionKind().GroupKind()
	if isParam || kind == known.Secret || kind == quota.Kind || slices.Contains(definingGroups, kind.Group) {
		return
	}
	// Only where they are immutable does a check compare data, variables and arguments.
	w := withholder{literals: object.Object["immutable"] != true && kind.String() != "Job.batch" && kind.String() != "Pod"}
	for key, content := range object.Object {
		if key != "apiVersion" && key != "kind" && key != "metadata" {
			object.Object[key] = w.content(key, content, w.literals && kind == known.ConfigMap)
		}
	}
}

func mayBeCredential(name, text string) bool {
	return secret.IsCredentialName(name) || secret.HasCredential(text)
}

type withholder struct {
	// literals is set if every literal variable and argument is withheld, whatever its name.
	literals bool
}

// content returns a field's content without its credentials, or with all set, without any text.
func (w withholder) content(name string, content any, all bool) any {
	switch content := content.(type) {
	case string:
		if content != "" && (all || mayBeCredential(name, content)) {
			return snapshot.Withheld
		}
	case []any:
		all = all || w.literals && (name == "args" || name == "command")
		flag := ""
		for i, item := range content {
			content[i] = w.content(name, item, all || strings.HasPrefix(flag, "-") && secret.IsCredentialName(flag))
			flag, _ = item.(string)
		}
	case map[string]any:
		if name == "labels" || name == "matchLabels" || name == "selector" {
			break
		}
		own, _ := content["name"].(string)
		isCredential := secret.IsCredentialName(name) || secret.IsCredentialName(own)
		for key, value := range content {
			content[key] = w.content(key, value, all || key == "value" && (isCredential || w.literals && name == "env"))
		}
	}
	return content
}

// keepMetadata leaves of an object what tells whether it would be pruned.
func keepMetadata(object *unstructured.Unstructured) {
	maps.DeleteFunc(object.Object, func(key string, _ any) bool { return key != "apiVersion" && key != "kind" && key != "metadata" })
	object.SetManagedFields(nil)
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
}
