// Package sdk renders a release with Helm's own engine, as a function from a Request to a Result.
// It reads no file and opens no connection, and equal requests give equal results.
package sdk

import (
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/support/store"
	"github.com/knvet/knvet/internal/support/worker"
)

// Job is a render in a worker, which asks for the files of each chart once, and keeps the chart and its schema.
var Job = worker.Define("helm", func() worker.Handler[Request, Digest, Files, *Result] {
	kept := newCache()
	return func(request Request, ask func(Digest) Files) *Result {
		r := &release{Request: request, cache: kept, ask: ask}
		return r.render()
	}
})

// Digest stands for the names and the content of a chart's own files.
type Digest [32]byte

// Files are those of one chart. The store need not look at them, since the request has their digest.
type Files struct {
	List []File `cbor:"-"`
}

// File is one file of a chart.
type File struct {
	Name string
	Data []byte
}

// Chart is a chart with those below it.
type Chart struct {
	Digest    Digest
	Subcharts []Chart
}

// Installer is the program that runs Helm.
type Installer uint8

const (
	// Install is helm install and helm upgrade.
	Install Installer = iota
	// Template is helm template, which asks no cluster and stores no release.
	Template
	// Flux is helm-controller.
	Flux
)

// Strategy is the postRenderStrategy of a HelmRelease: how hooks pass through kustomize.
type Strategy string

// The strategies.
const (
	Combined Strategy = "combined"
	Separate Strategy = "separate"
	NoHooks  Strategy = "nohooks"
)

// Options are the ways in which one install of a chart differs from another, apart from its values.
type Options struct {
	Installer Installer
	// Helm3 is set if the installer is known to act as Helm 3 did.
	Helm3                           bool
	SkipCRDs, SkipHooks, SkipSchema bool
	// WithTests keeps the hooks that only helm test would run.
	WithTests bool
	// These are for Flux. NumericKeys is set if it takes a key that is a number for text.
	Strategy                      Strategy
	HasPostRenderers, NumericKeys bool
	// BuildMetadata is put after a + in the chart's version.
	BuildMetadata string
}

// Request is all that a render depends on.
type Request struct {
	Options
	Chart Chart
	// Missing names the dependencies of the top chart that are not available.
	Missing         []string
	Name, Namespace string
	// Defaults, if there are any, replace the chart's values.yaml. Values lie over that. Both are weakest first.
	Defaults, Values []Layer
	// Placeholders is set if the real values are not among them.
	Placeholders bool
	// Wraps names the subcharts that are the work of others, so that the top chart's values for them may be wrong.
	Wraps []string
	// Schemas are the documents that values schemas refer to, by URL.
	Schemas []File
	// OnlySchemas asks for no more than Result.WantedSchemas.
	OnlySchemas bool

	KubeVersion string
	// APIVersions are what the cluster serves. ProbedAPIs are those of CRDs that the templates ask about.
	APIVersions, ProbedAPIs []string
}

// Layer is a map of values, or one value for a name.
type Layer struct {
	Form Form
	Name string
	Text string
}

// Form says how the text of a layer is read.
type Form uint8

// JSON is a map. The others are read as by --set, --set-string and --set-file.
const (
	JSON Form = iota
	Set
	SetString
	SetFile
)

// Result is what a release consists of, or why there is none.
type Result struct {
	Documents []Document
	// CRDs names the files under crds/ that are applied, in the form of Document.Source.
	CRDs []string
	// Failure ends the render. Faults do not.
	Failure *Fault
	Faults  []Fault
	// Missing holds those of Request.Missing that the values switch on.
	Missing []string
	// Omitted has the failure of each template that was left out, since it may need what is not available.
	Omitted []Fault
	Unused  []UnusedValue
	// Size is about what the release takes in its Secret. It is 0 if that surely fits.
	Size int
	// WantedSchemas are the URLs that a values schema refers to, and that Request.Schemas lacks.
	WantedSchemas []string
}

// Document is one document of a template's output, as YAML or JSON.
type Document struct {
	// Source names the template, such as shop/charts/web/templates/service.yaml.
	Source string
	Data   []byte
	// Sum is the digest of Data, which a stored result need not be hashed for again.
	Sum    store.Digest
	Doubts diag.Doubts
	IsHook bool
}

// UnusedValue is a key that has no effect on the release.
type UnusedValue struct {
	// Meant is the nearest key that the chart has, if any.
	Keys, Meant []string
}

// Fault is something that Helm would refuse. It quotes no value.
type Fault struct {
	Cause Cause
	// Source and Line are the place in a template, and Expression is what fails there.
	Source     string
	Line       int32
	Expression string
	// Chart is the one that does not load.
	Chart Digest
	// Keys lead to the value that a schema refuses, or name a field of Chart.yaml.
	Keys []string
	// Words complete the sentence of the cause.
	Words string
	// NeedsValue is set if the fault is that a value is not given.
	NeedsValue bool
	// Conditional is set if other values could make the schema take this one. OnKey is set if it refuses the key.
	Conditional, OnKey bool
	// Doubt is set if something that is not available could cure the fault.
	Doubt diag.DoubtCause
}

// Cause is a kind of fault.
type Cause uint8

// The causes.
const (
	// Unloadable is a fault of Chart.yaml or of another file that Helm decodes.
	Unloadable Cause = iota + 1
	Library
	KubeVersion
	// BadValues is a layer that does not fit those below it.
	BadValues
	BadSchema
	SchemaRefuses
	Unparsable
	// Refusal is a template's own call of required or fail.
	Refusal
	MissingTemplate
	TemplateFails
	InvalidOutput

	UnknownHook
	EmptyCRDFile
	CRDInTemplates
	NameAndGenerateName
	// KustomizeRefuses and DeclaredTwice are found by the kustomize in Flux.
	KustomizeRefuses
	DeclaredTwice
)

// MaxSize is what a Secret holds.
const MaxSize = 1 << 20
