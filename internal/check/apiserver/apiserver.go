// Package apiserver tells what a Kubernetes release says to one object, by
// running the server's own code. Everything in it is safe for concurrent use.
//
// An object goes through its packages in this order:
//
//	decode           reads the manifest into the server's Go types
//	merge            applies it to the live object, if there is one
//	builtin, custom  validate it, with the strategies of registry or a CRD's schema
//	cause            classifies each error
//	compat           corrects the errors to those of the release
//	explain          locates them, drops the cascading ones, and words the rest
//	outcome          compares the result of an update with what the manifest says
//
// They share the types of api. Other stages import only this package.
package apiserver

import (
	"fmt"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/builtin"
	"github.com/knvet/knvet/internal/check/apiserver/compat"
	"github.com/knvet/knvet/internal/check/apiserver/custom"
	"github.com/knvet/knvet/internal/kube/release"
)

// The types that callers need of the inner packages, which describe them.
type (
	Request    = api.Request
	Verdict    = api.Verdict
	Fault      = api.Fault
	Reason     = api.Reason
	Live       = api.Live
	Definition = api.Definition
)

// The reasons of faults.
const (
	UnknownField  = api.UnknownField
	WrongType     = api.WrongType
	RepeatedEntry = api.RepeatedEntry
	Invalid       = api.Invalid
	Immutable     = api.Immutable
	Ineffective   = api.Ineffective
	TooLarge      = api.TooLarge
	Dropped       = api.Dropped
	Advice        = api.Advice
	Internal      = api.Internal
)

// The ways to make a Definition.
var (
	NewDefinition          = custom.NewDefinition
	DefinitionFromTemplate = custom.DefinitionFromTemplate
	SchemaOnly             = custom.SchemaOnly
)

// Emulate runs work with the server's feature gates set. It must not be nested.
func Emulate(features release.Features, work func()) { compat.Emulate(features, work) }

// withKind runs check as the request's release, and turns a panic into a fault.
// The object is unchecked if there is nothing to check it against.
func withKind(request Request, check func(api.Kind) Verdict) (verdict Verdict) {
	defer func() {
		if panicked := recover(); panicked != nil {
			verdict = Verdict{Faults: []Fault{api.PanicFault(request, panicked)}}
		}
	}()
	compat.EmulateFor(request, func() {
		if k, err := kindOf(request); err != nil {
			verdict.Unchecked = err.Error()
		} else {
			verdict = check(k)
		}
	})
	return verdict
}

func kindOf(request Request) (api.Kind, error) {
	if request.Definition != nil {
		return request.Definition.Kind(request)
	}
	if k, exists := builtin.Lookup(request.Release, request.GVK); exists {
		return k, nil
	}
	return nil, fmt.Errorf("there is no such kind in Kubernetes %s", request.Release)
}
