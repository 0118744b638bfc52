package target

import (
	"github.com/knvet/knvet/internal/check/apiserver"
	"github.com/knvet/knvet/internal/resolve/settings"
)

// Request returns the object as the applier would send it, in the namespace that it names itself.
func (t *Target) Request(o *Object) apiserver.Request {
	request := apiserver.Request{Release: t.Version.Minor, GVK: o.GVK, Object: o.Tree(), ServerSide: t.ServerSide}
	if o.CRD != nil {
		request.Definition = o.CRD.Definition
	}
	return request
}

// IsServerSide reports whether the applier would apply server-side.
func IsServerSide(s settings.Settings, applier settings.Applier) bool {
	if s.ServerSide != nil && applier != settings.ConfigSync {
		return *s.ServerSide
	}
	return applier != settings.Kpt
}
