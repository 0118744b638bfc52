package apiserver

import (
	"slices"

	"github.com/knvet/knvet/internal/check/apiserver/api"
)

// CreateDropping is Create for a client that first drops the unknown fields.
func CreateDropping(request Request) Verdict {
	unknown := slices.DeleteFunc(Create(request).Faults, func(f Fault) bool { return f.Reason != UnknownField })
	content, _ := decodable(request.Object, unknown)
	request.Object = api.MustTree(content)
	return Create(request)
}
