package explain

import (
	"cmp"
	"slices"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/diag"
)

// addWarnings passes on the server's warnings, except about a field that has a fault, or a deprecation that is yet to come.
func (d report) addWarnings(l *locator, warnings []string) {
	if len(warnings) == 0 {
		return
	}
	for _, fault := range d.Faults {
		if len(fault.Path) > 0 {
			d.Masked.Add(fault.Path, decode.Subtree)
			d.Masked.Add(fault.Path[:len(fault.Path)-1], decode.Field)
		}
	}
	// Some strategies walk maps.
	slices.Sort(warnings)
	for _, text := range slices.Compact(warnings) {
		warning := cause.ParseWarning(text)
		if fault := adviceFault(l, warning); !d.Masked.Covers(fault.Path, true) && warning.Since <= d.Release {
			d.Faults = append(d.Faults, fault)
		}
	}
}

func adviceFault(l *locator, warning cause.Warning) api.Fault {
	fault := api.Fault{Reason: api.Advice, Finding: diag.Finding{
		Help: "the server only warns of this; change the field if it is not meant",
	}}
	if api.IsSecret(l.Request) {
		// The only warnings are the TLS library's, which can quote the data.
		fault.Path = l.locateField("data[tls.crt]").Path
		fault.Message, fault.Help = "tls.crt and tls.key are not a certificate and its key", "give both in PEM form"
		return fault
	}
	fault.Message, fault.Help = cause.PlainDetail(warning.Detail), cmp.Or(warning.Advice, fault.Help)
	if warning.Field != "" {
		fault.Path = l.locateField(warning.Field).Path
	}
	if warning.Labelled {
		fault.Message = api.NameOf(fault.Path) + ": " + fault.Message
	}
	return fault
}
