package engine

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/source"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/report/suppress"
	"github.com/knvet/knvet/internal/resolve/settings"
	"github.com/knvet/knvet/rules"
)

func job(text string, s settings.Settings) Job {
	return func() (*source.Package, settings.Settings, error) {
		input, err := source.FromStream(strings.NewReader(text))
		if err != nil {
			return nil, s, err
		}
		pkg, err := input.Open(s, render.Permissions{})
		return pkg, s, err
	}
}

const widgets = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, properties: {size: {type: integer, x-kubernetes-validations: [{rule: self < 40}]}}}
`

// The race detector's main course: packages, documents and rules all run at once.
func TestManyPackagesOfDifferentReleases(t *testing.T) {
	var jobs []Job
	for minor := release.Oldest + 1; minor <= release.Newest; minor++ {
		text := widgets
		for size := range 41 {
			text += fmt.Sprintf("---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: w%d}, size: %[1]d}\n", size)
			text += fmt.Sprintf("---\n{apiVersion: v1, kind: Service, metadata: {name: s%d}, spec: {ports: [{port: 80}]}}\n", size)
		}
		s := settings.Default()
		s.KubernetesVersion = new(minor.Version())
		jobs = append(jobs, job(strings.Repeat("\n", int(minor))+text, s))
	}
	result, err := Run(jobs...)
	require.NoError(t, err)
	assert.Equal(t, 83*len(jobs), result.Summary.Objects)
	require.Len(t, result.Findings, len(jobs))
	for _, f := range result.Findings {
		assert.Equal(t, "w40", f.Resource.Name)
	}
}

func TestAWrongGuessAtTheApplierChangesNothing(t *testing.T) {
	const norway = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {country: NO}}\n"
	for text, errorCount := range map[string]int{
		"# not a kpt.dev/v1 package\n" + norway: 1,
		strings.Repeat("#", 4096) + "\n{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: a}}\n" + norway: 0,
	} {
		result, err := Run(job(text, settings.Default()))
		require.NoError(t, err)
		assert.Equal(t, errorCount, result.Summary.Errors, result.Summary.Applier)
	}
}

func TestAPanicInValidationIsNeverAPass(t *testing.T) {
	s := settings.Default()
	s.FailOn = settings.FailNever
	target, err := Resolve(job(widgets+"---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, annotations: {knvet/ignore: internal-fault}}}", s))
	require.NoError(t, err)
	target.Declared[1].CRD.Definition = apiserver.NewDefinition(func() *tree.Node { panic("boom") })

	filter, err := suppress.New(s)
	require.NoError(t, err)
	result := combine([]outcome{checkTarget(target, filter, &earlyVerdicts{})})
	assert.Equal(t, diag.ExitCannotRun, result.ExitStatus())
	require.NotEmpty(t, result.Findings)
	assert.Equal(t, rules.InternalFault.ID, result.Findings[0].Rule)
	assert.Equal(t, "w", result.Findings[0].Resource.Name)
}

func TestRunReturnsFailuresAndPanicsAsErrors(t *testing.T) {
	_, err := Run(func() (*source.Package, settings.Settings, error) {
		return nil, settings.Settings{}, errors.New("no such package")
	})
	assert.EqualError(t, err, "no such package")
	_, err = Run(func() (*source.Package, settings.Settings, error) { panic("boom") })
	assert.EqualError(t, err, "internal fault: boom")
}
