package kyverno

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/knvet/knvet/internal/check/admission/kyverno/library"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/kube/known"
	"github.com/knvet/knvet/internal/read/tree"
)

// contextEntry defines a variable of a rule, in one of five ways.
type contextEntry struct {
	Name            string         `json:"name"`
	Variable        *variableEntry `json:"variable"`
	ConfigMap       *configMapRef  `json:"configMap"`
	APICall         *apiCall       `json:"apiCall"`
	ImageRegistry   *struct{}      `json:"imageRegistry"`
	GlobalReference *struct{}      `json:"globalReference"`
}

type variableEntry struct {
	Value    any    `json:"value"`
	JMESPath string `json:"jmesPath"`
	Default  any    `json:"default"`
}

type configMapRef struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

type apiCall struct {
	URLPath  string `json:"urlPath"`
	Method   string `json:"method"`
	JMESPath string `json:"jmesPath"`
}

// withContext adds the entries to a scope. Each sees those before it.
func (e *evaluation) withContext(scope *variable.Scope, entries []contextEntry) *variable.Scope {
	for _, entry := range entries {
		outer := scope
		scope = outer.WithLazy(entry.Name, func() (any, error) { return e.load(entry, outer) })
	}
	return scope
}

func (e *evaluation) load(entry contextEntry, scope *variable.Scope) (any, error) {
	switch {
	case entry.Variable != nil:
		value, err := entry.Variable.load(scope)
		if value == nil {
			// A missing key is no longer one that a loop passes over.
			return nil, fmt.Errorf("the variable %s has no value: %s", entry.Name, cmp.Or(err, errNull).Error())
		}
		return value, nil
	case entry.ConfigMap != nil:
		return e.loadConfigMap(entry.ConfigMap, scope)
	case entry.APICall != nil:
		return e.call(entry.APICall, scope)
	case entry.ImageRegistry != nil:
		return plugin.Unknown(library.UnknownRegistry), nil
	}
	return plugin.Unknown(library.UnknownGlobalContext), nil
}

var errNull = errors.New("it is null")

// withText replaces the variables of a text, and hands the result on unless it is unknown.
func withText(scope *variable.Scope, written string, use func(string) (any, error)) (any, error) {
	value, err := scope.Substitute(written)
	if err != nil || plugin.UnknownIn(value) != "" {
		return value, err
	}
	text, isText := value.(string)
	if !isText {
		return nil, fmt.Errorf("%s does not give a string", written)
	}
	return use(text)
}

// narrow applies a jmesPath, which may be empty, to a value.
func narrow(scope *variable.Scope, jmesPath string, value any) (any, error) {
	if jmesPath == "" {
		return value, nil
	}
	return withText(scope, jmesPath, func(query string) (any, error) { return scope.Search(query, value) })
}

func (v *variableEntry) load(scope *variable.Scope) (value any, err error) {
	if v.Value == nil {
		value, err = withText(scope, v.JMESPath, scope.Query)
	} else if value, err = scope.Substitute(v.Value); err == nil {
		value, err = narrow(scope, v.JMESPath, value)
	}
	if value == nil && v.Default != nil {
		return scope.Substitute(v.Default)
	}
	return value, err
}

func (e *evaluation) loadConfigMap(ref *configMapRef, scope *variable.Scope) (any, error) {
	return withText(scope, ref.Namespace, func(namespace string) (any, error) {
		return withText(scope, ref.Name, func(name string) (any, error) {
			object := variable.FromContent(e.get("v1", "configmaps", cmp.Or(namespace, "default"), name))
			if fields, isKnown := object.(plugin.Content); isKnown {
				return plugin.Content{"metadata": fields["metadata"], "data": fields["data"]}, nil
			}
			return object, nil
		})
	})
}

func (e *evaluation) call(call *apiCall, scope *variable.Scope) (any, error) {
	if call.URLPath == "" || cmp.Or(call.Method, "GET") != "GET" {
		return plugin.Unknown(library.UnknownService), nil
	}
	return withText(scope, call.URLPath, func(path string) (any, error) {
		return narrow(scope, call.JMESPath, variable.FromContent(e.getPath(path)))
	})
}

// getPath reads /api/v1/[namespaces/NAMESPACE/]RESOURCE/NAME, and the same below /apis/GROUP/VERSION.
func (p *Plugin) getPath(path string) any {
	path, _, _ = strings.Cut(path, "?")
	parts := strings.Split(strings.Trim(path, "/"), "/")
	prefix := map[string]int{"api": 2, "apis": 3}[parts[0]]
	if prefix == 0 || len(parts) <= prefix {
		return plugin.Unknown(library.UnknownService)
	}
	apiVersion, parts := strings.Join(parts[1:prefix], "/"), parts[prefix:]
	switch {
	case len(parts) == 2:
		return p.get(apiVersion, parts[0], "", parts[1])
	case len(parts) == 4 && parts[0] == "namespaces":
		return p.get(apiVersion, parts[2], parts[1], parts[3])
	}
	return plugin.Unknown(library.UnknownList)
}

// get returns an object as the server holds it. One that is not available is unknown, and so is a Secret's data.
func (p *Plugin) get(apiVersion, resource, namespace, name string) any {
	version, _ := schema.ParseGroupVersion(apiVersion)
	for _, kind := range p.cluster.Kinds() {
		s, found := p.cluster.Get(known.ID{GroupKind: kind, Namespace: namespace, Name: name})
		if !found || kind.Group != version.Group || p.cluster.NewRequest(s).GroupVersionResource().Resource != resource {
			continue
		}
		if content := p.cluster.Stored(s, kind.WithVersion(version.Version)); content != nil {
			return p.withheld(s, content)
		}
	}
	object := strings.TrimPrefix(namespace+"/"+name, "/")
	return plugin.Unknown(resource + " " + object + ", which is neither in the repository nor in a snapshot")
}

func (p *Plugin) withheld(s plugin.Source, content plugin.Content) plugin.Content {
	if !s.Live {
		content["status"] = plugin.Unknown("the status of " + s.String())
	}
	if s.Is(known.Secret) {
		values := plugin.Unknown("the values of " + s.String())
		content["data"], content["stringData"] = values, values
	}
	return content
}

// ConfigMaps returns those that the rules of a policy look up by a fixed name.
func ConfigMaps(policy *tree.Node) (ids []known.ID) {
	for _, rule := range policy.Get("spec", "rules").Items() {
		for _, entry := range rule.Get("context").Items() {
			name, namespace := entry.Get("configMap", "name").Str(), entry.Get("configMap", "namespace").Str()
			if name != "" && variable.IsLiteral(name+namespace) {
				ids = append(ids, known.ID{GroupKind: configMapKind, Namespace: cmp.Or(namespace, "default"), Name: name})
			}
		}
	}
	return ids
}
