// Package library is what Kyverno adds to the server's CEL. A function that calls out gives an unknown value.
package library

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/knvet/knvet/internal/check/admission/expression"
	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/support/nearest"
)

// What a policy cannot look up without a cluster. Each completes "it depends on".
const (
	UnknownService       = "a call to another server"
	UnknownRegistry      = "what a registry says of an image"
	UnknownGlobalContext = "a GlobalContextEntry"
	UnknownList          = "a list of the cluster's objects"
)

// mostArguments is the most that one of Kyverno's methods takes.
const mostArguments = 6

// Environment is the server's, with Kyverno's variables and functions.
var Environment = sync.OnceValue(func() *environment.EnvSet {
	env, err := expression.Environment().Extend(environment.VersionedOptions{
		IntroducedVersion: version.MajorMinor(1, 0),
		EnvOptions:        options(),
	})
	utilruntime.Must(err)
	return env
})

func options() []cel.EnvOption {
	all := []cel.EnvOption{
		ext.Bindings(), ext.Encoders(), ext.Math(), ext.Protos(), ext.Regex(),
		lenientOrValue(), orValueFunction(),
		parser("json.unmarshal", variable.ParseJSON), parser("yaml.parse", variable.ParseYAML),
		method("Get", getObject),
	}
	for name := range Variables(nil, Exceptions{}) {
		all = append(all, cel.Variable(name, cel.DynType))
	}
	for _, name := range []string{"List", "Post", "Client", "ToGVR", "GetMetadata"} {
		all = append(all, method(name, func(...ref.Val) ref.Val { return plugin.Unknown(UnknownList) }))
	}
	for name, counts := range unevaluated {
		result := cel.FunctionBinding(func(...ref.Val) ref.Val {
			return plugin.Unknown(name + "(), which knvet does not evaluate")
		})
		for _, count := range counts {
			overload := cel.Overload(overloadID(name, count), anyValues(count), cel.DynType, result)
			all = append(all, cel.Function(name, overload))
		}
	}
	return append(all, imageFunctions()...)
}

// unevaluated gives the numbers of arguments of the functions that knvet only declares.
var unevaluated = map[string][]int{
	"parseServiceAccount": {1}, "user.parseServiceAccount": {1},
	"time.now": {0}, "time.toCron": {1}, "time.truncate": {2},
	"random": {0, 1}, "random.random": {0, 1},
	"md5": {1}, "sha1": {1}, "sha256": {1}, "hash.md5": {1}, "hash.sha1": {1}, "hash.sha256": {1},
	"listObjToMap": {4}, "transform.listObjToMap": {4},
	"json.marshal": {1}, "math.round": {2}, "x509.decode": {1}, "gzip.compress": {1}, "gzip.decompress": {1},
}

func anyValues(count int) []*cel.Type { return slices.Repeat([]*cel.Type{cel.DynType}, count) }

func overloadID(name string, count int) string { return fmt.Sprintf("kyverno_%s_%d", name, count) }

// method declares one for any receiver and any arguments.
func method(name string, call func(...ref.Val) ref.Val) cel.EnvOption {
	var overloads []cel.FunctionOpt
	for count := 1; count <= 1+mostArguments; count++ {
		id := overloadID(name, count)
		overloads = append(overloads, cel.MemberOverload(id, anyValues(count), cel.DynType, cel.FunctionBinding(call)))
	}
	return cel.Function(name, overloads...)
}

func parser(name string, parse func(string) (any, error)) cel.EnvOption {
	binding := cel.UnaryBinding(func(arg ref.Val) ref.Val {
		text, isText := arg.(types.String)
		if !isText {
			return types.MaybeNoSuchOverloadErr(arg)
		}
		value, err := parse(string(text))
		if err != nil {
			return types.WrapErr(err)
		}
		return types.DefaultTypeAdapter.NativeToValue(value)
	})
	return cel.Function(name, cel.Overload(overloadID(name, 1), anyValues(1), cel.DynType, binding))
}

const orValue = "@kyvernoOrValue"

// lenientOrValue lets orValue follow a value that is not optional, as Kyverno does.
func lenientOrValue() cel.EnvOption {
	expand := func(factory cel.MacroExprFactory, receiver ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
		return factory.NewCall(orValue, receiver, args[0]), nil
	}
	return cel.Macros(cel.ReceiverMacro("orValue", 1, expand))
}

func orValueFunction() cel.EnvOption {
	binding := cel.BinaryBinding(func(value, fallback ref.Val) ref.Val {
		optional, isOptional := value.(*types.Optional)
		switch {
		case !isOptional:
			return value
		case optional.HasValue():
			return optional.GetValue()
		}
		return fallback
	})
	return cel.Function(orValue, cel.Overload(overloadID(orValue, 2), anyValues(2), cel.DynType, binding))
}

// Exceptions is what the matching PolicyExceptions allow.
type Exceptions struct{ Images, Values []string }

// Getter returns an object of the cluster, or an unknown value.
type Getter func(apiVersion, resource, namespace, name string) any

// cluster is the value of the variable resource. Only its method Get looks inside.
type cluster struct {
	types.Null
	get Getter
}

// Variables returns the values of those that Kyverno adds.
func Variables(get Getter, allowed Exceptions) map[string]any {
	return map[string]any{
		"resource":      cluster{get: get},
		"exceptions":    map[string]any{"allowedImages": allowed.Images, "allowedValues": allowed.Values},
		"http":          plugin.Unknown(UnknownService),
		"image":         plugin.Unknown(UnknownRegistry),
		"globalContext": plugin.Unknown(UnknownGlobalContext),
	}
}

// getObject is resource.Get(apiVersion, resource, namespace, name).
func getObject(args ...ref.Val) ref.Val {
	receiver, isCluster := args[0].(cluster)
	var texts []string
	for _, arg := range args[1:] {
		if text, isText := arg.(types.String); isText {
			texts = append(texts, string(text))
		}
	}
	if !isCluster || len(texts) != 4 {
		return plugin.Unknown("an object that the policy looks up")
	}
	return types.DefaultTypeAdapter.NativeToValue(receiver.get(texts[0], texts[1], texts[2], texts[3]))
}

// CallsNewerFunction reports whether an expression calls one that knvet lacks and that is no typo.
// A later Kyverno may have it.
func CallsNewerFunction(text string) bool {
	env := Environment().StoredExpressionsEnv()
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		return false
	}
	calls := ast.MatchDescendants(ast.NavigateAST(parsed.NativeRep()), ast.KindMatcher(ast.CallKind))
	return slices.ContainsFunc(calls, func(call ast.NavigableExpr) bool { return !isKnownOrTypo(env, call.AsCall()) })
}

func isKnownOrTypo(env *cel.Env, call ast.CallExpr) bool {
	name := call.FunctionName()
	qualified := name
	if call.IsMemberFunction() {
		qualified = call.Target().AsIdent() + "." + name
	}
	// The compiler adds this function only where there are patches.
	if qualified == "jsonpatch.escapeKey" {
		return true
	}
	for known := range env.Functions() {
		isTypo := nearest.IsOneTypo(known, name) && !strings.EqualFold(known, name)
		if known == name || known == qualified || isTypo {
			return true
		}
	}
	return false
}
