// Package kptfile reads a Kptfile as strictly as kpt does, and checks its pipeline as kpt fn render does.
package kptfile

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/nearest"
)

// fields is a Kptfile with every field that some kpt 1.0 knows. A list has one
// item, "text" is any scalar, "texts" a map of them, and "any" is not checked.
const fields = `
apiVersion: text
kind: text
metadata: {name: text, namespace: text, labels: texts, annotations: texts}
upstream:
  type: text
  git: {repo: text, directory: text, ref: text}
  ref: {name: text}
  updateStrategy: text
  preserveNulls: text
upstreamLock:
  type: text
  git: {repo: text, directory: text, ref: text, commit: text}
  generic: {storeID: text, resourceID: text, resourceVersion: text}
info:
  site: text
  emails: [text]
  license: text
  licenseFile: text
  description: text
  keywords: [text]
  man: text
  readinessGates: [{conditionType: text}]
pipeline:
  mutators: &functions
  - name: text
    image: text
    tag: text
    exec: text
    configPath: text
    configMap: texts
    configRef: {apiVersion: text, kind: text, name: text, namespace: text}
    when: text
    selectors: &selectors
    - {apiVersion: text, kind: text, name: text, namespace: text, labels: texts, annotations: texts,
       resourceFileRegexp: text}
    exclude: *selectors
  validators: *functions
inventory: {namespace: text, name: text, inventoryID: text, labels: texts, annotations: texts}
status:
  conditions: [{type: text, status: text, reason: text, message: text}]
  renderStatus: any
`

var shape = sync.OnceValue(func() *tree.Node {
	root, _, err := tree.Parse([]byte(fields), tree.YAML12)
	if err != nil {
		panic(err)
	}
	return root
})

const apiVersion = "kpt.dev/v1"

// Decode returns the faults for which kpt cannot read the object of a file named Kptfile.
func Decode(kptfile *manifest.Object) []diag.Finding {
	switch {
	case !kptfile.Is(known.Kptfile):
		return []diag.Finding{{
			Path: diag.AtKind, Message: fmt.Sprintf("a Kptfile cannot hold a %s of %s", kptfile.Kind, kptfile.APIVersion),
			Help: "write apiVersion: " + apiVersion + " and kind: Kptfile",
		}}
	case kptfile.APIVersion != apiVersion:
		return []diag.Finding{{
			Path: diag.AtAPIVersion, Message: fmt.Sprintf("kpt 1.0 reads no Kptfile of version %s", kptfile.GVK.Version),
			Help: "migrate the package to " + apiVersion + ", whose fields differ from those of v1alpha1 and v1alpha2",
		}}
	}
	return mismatches(kptfile.Tree(), shape(), nil)
}

func mismatches(written, shape *tree.Node, at diag.Path) (faults []diag.Finding) {
	wanted := shape.Kind()
	switch {
	case !written.IsSet() || shape.Text == "any":
		return nil
	case shape.Text == "texts":
		wanted = tree.Map
	case shape.Text == "text" && written.Kind() != tree.Map && written.Kind() != tree.List:
		return nil
	}
	if written.Kind() != wanted {
		return []diag.Finding{
			{
				Path:    at,
				Message: fmt.Sprintf("%s is %s, where %s belongs", at, written.Kind(), wanted),
				Help:    "write it as " + wanted.String(),
			},
		}
	}
	for i, item := range written.Items() {
		faults = append(faults, mismatches(&item, &shape.Children[0], at.Index(i))...)
	}
	for _, field := range written.Fields() {
		switch inner := shape.Get(field.Key); {
		case shape.Text == "texts":
			faults = append(faults, mismatches(&field, anyScalar(), at.Key(field.Key))...)
		case inner == nil:
			faults = append(faults, unknownField(shape, at.Key(field.Key)))
		default:
			faults = append(faults, mismatches(&field, inner, at.Key(field.Key))...)
		}
	}
	return faults
}

func anyScalar() *tree.Node { return shape().Get("kind") }

func unknownField(holder *tree.Node, at diag.Path) diag.Finding {
	var names []string
	for _, field := range holder.Fields() {
		names = append(names, field.Key)
	}
	f := diag.Finding{Path: at, Message: "a Kptfile has no field " + at.String()}
	if meant, near := nearest.To(at[len(at)-1].Key, names); near {
		f.Help = "did you mean " + meant + "?"
	} else {
		f.Help = "delete it; the fields here are " + strings.Join(slices.Sorted(slices.Values(names)), ", ")
	}
	return f
}
