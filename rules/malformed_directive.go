package rules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/example"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/resolve/applier/configsync"
	"github.com/knvet/knvet/internal/resolve/target"
)

var _ = analysis.Register(analysis.Rule{
	ID: "malformed-directive", Code: "KNV1006", Severity: diag.Error,
	Requires: analysis.LikelyConfigSync, Blocks: diag.BlocksSync,
	Doc: `A Repo, HierarchyConfig, Cluster or selector has a field of the wrong type.

Config Sync decodes these objects itself, and stops at one that does not fit.`,
	Example: example.Example{Diff: `
 apiVersion: configmanagement.gke.io/v1
 kind: NamespaceSelector
 metadata:
   name: prod
 spec:
-  selector: env=prod
+  selector:
+    matchLabels: {env: prod}`},
	Check: checkMalformedDirective,
})

type repoSpec struct {
	Version string `json:"version"`
}

type clusterSpec struct {
	Endpoints struct {
		Servers []struct {
			ClientCIDR    string `json:"clientCIDR"`
			ServerAddress string `json:"serverAddress"`
		} `json:"serverEndpoints"`
		CABundle []byte `json:"caBundle"`
	} `json:"kubernetesApiEndpoints"`
	AuthInfo struct {
		User       *corev1.ObjectReference `json:"user"`
		Controller *corev1.ObjectReference `json:"controller"`
	} `json:"authInfo"`
}

func checkMalformedDirective(p *analysis.Pass) {
	reportUndecodable[repoSpec](p, p.OfKind(known.Repo)...)
	reportUndecodable[configsync.HierarchySpec](p, p.OfKind(known.HierarchyConfig)...)
	reportUndecodable[clusterSpec](p, p.OfKind(known.Cluster)...)
	for _, selector := range configsync.SelectorsOf(p.Sync).All {
		if selector.Malformed != nil {
			p.Report(selector.Object, undecodable(selector.Object, selector.Malformed))
		}
	}
}

// reportUndecodable reports the objects whose spec does not decode into a Spec.
func reportUndecodable[Spec any](p *analysis.Pass, objects ...*target.Object) {
	for _, object := range objects {
		if _, err := specOf[Spec](object); err != nil {
			p.Report(object, undecodable(object, err))
		}
	}
}

func specOf[Spec any](object *target.Object) (spec Spec, err error) {
	err = object.Tree().Get("spec").Decode(&spec)
	return spec, err
}

func undecodable(object *target.Object, err error) diag.Finding {
	f := diag.Finding{
		Path:    diag.At("spec"),
		Message: "the spec of " + object.String() + " does not decode: " + err.Error(),
		Help:    "correct that value",
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		f.Path = f.Path.Key(strings.FieldsFunc(mismatch.Field, func(r rune) bool { return r == '.' })...)
		wanted := cmp.Or(map[string]string{"struct": "map", "slice": "list", "bool": "boolean", "int64": "number", "float64": "number"}[mismatch.Type.Kind().String()], mismatch.Type.Kind().String())
		found := cmp.Or(map[string]string{"object": "map", "array": "list", "bool": "boolean"}[mismatch.Value], mismatch.Value)
		if exact := findMistyped(object.Tree(), nil, f.Path, "a "+found); exact != nil {
			f.Path = exact
		}
		f.Message, f.Help = fmt.Sprintf("%s is a %s, where a %s belongs", f.Path, found, wanted), "write it as a "+wanted
		if wanted == "string" {
			f.Help += ", in quotes"
		}
	}
	return f
}

// findMistyped completes the decoder's path, which lacks positions in lists and the keys of open maps.
func findMistyped(node *tree.Node, at, rest diag.Path, found string) diag.Path {
	if len(rest) == 0 && node.Kind().String() == found {
		return at
	}
	if len(rest) > 0 && node.Get(rest[0].Key) != nil {
		return findMistyped(node.Get(rest[0].Key), at.Key(rest[0].Key), rest[1:], found)
	}
	for i := range node.Children {
		next := at.Key(node.Children[i].Key)
		if node.Kind() == tree.List {
			next = at.Index(i)
		}
		if exact := findMistyped(&node.Children[i], next, rest, found); exact != nil {
			return exact
		}
	}
	return nil
}
