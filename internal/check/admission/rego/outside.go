package rego

import (
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/types"
)

// outsideCalls are the built-ins whose result does not follow from their arguments, each with what it depends on.
var outsideCalls = map[string]string{
	"http.send":            "a server's answer to http.send, which Gatekeeper disables by default and knvet never calls",
	"external_data":        "a provider's answer to external_data, which knvet never calls",
	"net.lookup_ip_addr":   "a DNS lookup, which knvet never makes",
	"json.match_schema":    "json.match_schema, which knvet does not run since a schema may refer to a URL or file",
	"json.verify_schema":   "json.verify_schema, which knvet does not run since a schema may refer to a URL or file",
	"time.now_ns":          "the time of the request",
	"io.jwt.decode_verify": "the time of the request",
	"rand.intn":            "a random number",
	"uuid.rfc4122":         "a random number",
	"opa.runtime":          "Gatekeeper's environment",
}

const stubPrefix = "unavailable_"

func stubName(builtin string) string { return stubPrefix + strings.ReplaceAll(builtin, ".", "_") }

// stubs stand in for the outside calls. Each is undefined, and tells the tracer that it was reached.
var stubs = sync.OnceValue(func() map[string]*topdown.Builtin {
	all := map[string]*topdown.Builtin{}
	for name, unknown := range outsideCalls {
		// Gatekeeper adds external_data, which OPA itself lacks.
		signature := types.NewFunction(types.Args(types.A), types.A)
		if builtin := ast.BuiltinMap[name]; builtin != nil {
			signature = builtin.Decl
		}
		all[stubName(name)] = &topdown.Builtin{
			Decl: &ast.Builtin{Name: stubName(name), Decl: signature},
			Func: func(call topdown.BuiltinContext, _ []*ast.Term, _ func(*ast.Term) error) error {
				call.QueryTracers[0].(*tracer).readUnknown(unknown, nil)
				return nil
			},
		}
	}
	return all
})

// withoutOutsideCalls changes a module to call the stubs.
func withoutOutsideCalls(module *ast.Module) *ast.Module {
	ast.WalkTerms(module, func(term *ast.Term) bool {
		if ref, isRef := term.Value.(ast.Ref); isRef && len(ref) <= 3 && outsideCalls[ref.String()] != "" {
			term.Value = ast.Ref{ast.VarTerm(stubName(ref.String())).SetLocation(term.Location)}
		}
		return false
	})
	return module
}
