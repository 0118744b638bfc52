package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/knvet/knvet/internal/check/analysis"
	"github.com/knvet/knvet/internal/check/validate"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/kube/release"
	"github.com/knvet/knvet/internal/read/render"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/read/workspace"
	"github.com/knvet/knvet/internal/report/redact"
	"github.com/knvet/knvet/internal/resolve/cluster"
	"github.com/knvet/knvet/internal/resolve/discover"
	"github.com/knvet/knvet/internal/resolve/reference"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// finder stands in for discovery.
type finder func(context.Context) (*discover.Repository, error)

func (f finder) Find(ctx context.Context) (*discover.Repository, error) { return f(ctx) }

func piped(text string, s settings.Settings) discover.Paths {
	return discover.Paths{
		Args: []string{"-"}, Env: render.Env{Files: workspace.Disk{}},
		Stdin: func() ([]byte, error) { return []byte(text), nil },
		Flags: func(flags *settings.Settings) error { *flags = s; return nil },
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
	all := &discover.Repository{References: reference.NewLoader(workspace.Disk{})}
	for minor := release.Oldest + 1; minor <= release.Newest; minor++ {
		text := widgets
		for size := range 41 {
			text += fmt.Sprintf("---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: w%d}, size: %[1]d}\n", size)
			text += fmt.Sprintf("---\n{apiVersion: v1, kind: Service, metadata: {name: s%d}, spec: {ports: [{port: 80}]}}\n", size)
		}
		s := settings.Default()
		s.KubernetesVersion = new(minor.Version())
		found, err := piped(strings.Repeat("\n", int(minor))+text, s).Find(t.Context())
		require.NoError(t, err)
		all.Syncs = append(all.Syncs, found.Syncs...)
	}
	result, err := Run(t.Context(), finder(func(context.Context) (*discover.Repository, error) { return all, nil }))
	require.NoError(t, err)
	assert.Equal(t, 83*len(all.Syncs), result.Summary.Objects)
	require.Len(t, result.Findings, len(all.Syncs))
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
		result, err := Run(t.Context(), piped(text, settings.Default()))
		require.NoError(t, err)
		assert.Equal(t, errorCount, result.Summary.Errors, result.Summary.Applier)
	}
}

func TestAPanicInValidationIsNeverAPass(t *testing.T) {
	s := settings.Default()
	s.FailOn = settings.FailNever
	found, err := piped(widgets+"---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, annotations: {knvet/ignore: internal-fault}}}", s).Find(t.Context())
	require.NoError(t, err)
	targets, err := cluster.Resolve(t.Context(), found)
	require.NoError(t, err)
	broken := targets[0].Declared[1].CRD
	broken.Source, broken.Manifest = nil, func() *tree.Node { panic("boom") }

	outcomes, err := newChecker(&validate.Server{}, redact.New(nil)).checkAll(t.Context(), targets)
	require.NoError(t, err)
	result := combine(outcomes, &discover.Repository{})
	assert.Equal(t, diag.ExitCannotRun, result.ExitStatus())
	require.NotEmpty(t, result.Findings)
	assert.Equal(t, analysis.InternalFault, result.Findings[0].Rule)
	assert.Equal(t, "w", result.Findings[0].Resource.Name)
}

func TestRunReturnsFailuresAndPanicsAsErrors(t *testing.T) {
	_, err := Run(t.Context(), finder(func(context.Context) (*discover.Repository, error) { return nil, errors.New("no such package") }))
	assert.EqualError(t, err, "no such package")
	_, err = Run(t.Context(), finder(func(context.Context) (*discover.Repository, error) { panic("boom") }))
	assert.EqualError(t, err, "internal fault: boom")
}
