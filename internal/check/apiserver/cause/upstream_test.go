package cause_test

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/api/operation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	endpoints "k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/compat"
	"github.com/knvet/knvet/internal/check/apiserver/registry"
	"github.com/knvet/knvet/internal/kube/release"
)

// These helpers call Kubernetes' code with nothing of knvet's in between.

// prepared decodes a manifest as the server does before it validates.
func prepared(t *testing.T, manifest string) (context.Context, runtime.Object, registry.Strategy) {
	t.Helper()
	data, err := yaml.ToJSON([]byte("#\n" + manifest))
	require.NoError(t, err, manifest)
	var header metav1.TypeMeta
	require.NoError(t, yaml.Unmarshal(data, &header))
	gvk := header.GroupVersionKind()
	object, _, err := serializer.NewCodecFactory(registry.Scheme(gvk.Group), serializer.EnableStrict).UniversalDecoder().Decode(data, nil, nil)
	require.NoError(t, err, manifest)
	strategy, meta := registry.StrategyOf(gvk.Kind), object.(metav1.Object)
	if meta.SetUID("1"); strategy.NamespaceScoped() {
		meta.SetNamespace("default")
	}
	ctx := endpoints.WithRequestInfo(endpoints.WithNamespace(t.Context(), meta.GetNamespace()), &endpoints.RequestInfo{IsResourceRequest: true, APIGroup: gvk.Group, APIVersion: gvk.Version})
	strategy.PrepareForCreate(ctx, object)
	return ctx, object, strategy
}

// In a sample of an update, <A|B> is A in the old object and B in the new one.
var change = regexp.MustCompile(`<([^|]*)\|([^>]*)>`)

func builtinErrors(t *testing.T, m release.Minor, manifest string) (errs field.ErrorList) {
	t.Helper()
	compat.Emulate(m.With(nil), func() {
		ctx, object, strategy := prepared(t, change.ReplaceAllString(manifest, "$2"))
		if !change.MatchString(manifest) {
			errs = rest.ValidateCreate(ctx, object, strategy)
			return
		}
		_, old, _ := prepared(t, change.ReplaceAllString(manifest, "$1"))
		object.(metav1.Object).SetResourceVersion("1")
		errs = rest.ValidateUpdate(ctx, object, old, strategy)
	})
	return errs
}

func builtinWarnings(t *testing.T, manifest string) (warnings []string) {
	t.Helper()
	compat.Emulate(release.Newest.With(nil), func() {
		ctx, object, strategy := prepared(t, manifest)
		warnings = strategy.WarningsOnCreate(ctx, object)
	})
	return warnings
}

// customErrors returns what a schema, and its CEL rules, say to the field x.
func customErrors(t *testing.T, schema, value string) (ofSchema, ofRules field.ErrorList) {
	t.Helper()
	var external apiextensionsv1.JSONSchemaProps
	var internal apiextensions.JSONSchemaProps
	var content map[string]any
	require.NoError(t, yaml.UnmarshalStrict([]byte("{type: object, properties: {x: "+schema+"}}"), &external))
	require.NoError(t, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &internal, nil))
	require.NoError(t, yaml.Unmarshal([]byte("x: "+value), &content))
	compat.Emulate(release.Newest.With(nil), func() {
		validator, _, err := validation.NewSchemaValidator(&internal)
		require.NoError(t, err)
		structure, err := structural.NewStructural(&internal)
		require.NoError(t, err)
		ofSchema = validation.ValidateCustomResource(nil, content, validator)
		ofRules, _ = cel.NewValidator(structure, true, celconfig.PerCallLimit).Validate(t.Context(), nil, nil, content, nil, 100)
	})
	return ofSchema, ofRules
}

func object(apiVersion, kind, fields string) string {
	return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: a}, " + fields + "}"
}

func metadata(kind, fields string) string {
	return "{apiVersion: v1, kind: " + kind + ", metadata: {" + fields + "}}"
}

func pod(spec string) string {
	return object("v1", "Pod", "spec: {containers: [{name: c, image: i}], "+spec+"}")
}

func container(fields string) string {
	return pod("initContainers: [{name: s, image: i, restartPolicy: Always, " + fields + "}]")
}

const template = "template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}"

func workload(kind, spec string) string {
	if !strings.Contains(spec, "selector") {
		spec += ", selector: {matchLabels: {a: b}}"
	}
	return object("apps/v1", kind, "spec: {"+template+", "+spec+"}")
}

func cronJob(spec string) string {
	return object("batch/v1", "CronJob", "spec: {"+spec+", jobTemplate: {spec: {"+template+"}}}")
}

func service(spec string) string { return object("v1", "Service", "spec: {"+spec+"}") }

func network(kind, spec string) string {
	return object("networking.k8s.io/v1", kind, "spec: {"+spec+"}")
}

// crd defines a kind with the field x.
func crd(schema string) string {
	return "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.b.c}, spec: {group: b.c, scope: Cluster, names: {kind: A, plural: as}, " +
		"versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {x: " + schema + "}}}}]}}"
}

func TestAPanicInDeclarativeValidation(t *testing.T) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Pod{})
	scheme.AddValidationFunc(&corev1.Pod{}, func(context.Context, operation.Operation, any, any) field.ErrorList { panic("broken") })
	ctx := endpoints.WithRequestInfo(t.Context(), &endpoints.RequestInfo{APIVersion: "v1"})
	errs := rest.DeclarativeValidation{Scheme: scheme}.ValidateDeclaratively(ctx, &corev1.Pod{}, nil, nil, operation.Create, rest.DeclarativeValidationConfig{})
	withCause(t, cause.Classify(errs), cause.Panic, "a Pod")
}
