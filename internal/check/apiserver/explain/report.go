// Package explain turns the server's errors and warnings into faults: each once, at its field of the manifest, with help.
package explain

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/diag"
)

// Error is an error of the server's, with its location in the manifest.
type Error struct {
	cause.Error
	Location
}

// report is the faults of one object, as they are gathered.
type report struct{ *decode.Decoder }

// Report joins what decoding found with the server's errors and warnings, so that each fault appears once.
func Report(d *decode.Decoder, root *decode.Shape, errs []cause.Error, warnings []string) []api.Fault {
	if len(errs)+len(warnings)+len(d.Repeats) == 0 {
		return d.Faults
	}
	r, l := report{d}, &locator{Request: d.Request, root: root}
	located := make([]Error, len(errs))
	for i, err := range errs {
		located[i] = Error{err, l.locate(err)}
	}
	r.addErrors(joinMissing(d.Object, r.settleRepeats(r.withoutCascading(l, located))))
	r.addWarnings(l, warnings)
	return d.Faults
}

// ByField returns the errors by the path of their field in the manifest.
func ByField(request api.Request, root *decode.Shape, errs []cause.Error) map[string]cause.Error {
	l, byField := &locator{Request: request, root: root}, make(map[string]cause.Error, len(errs))
	for _, err := range errs {
		byField[l.locate(err).Path.String()] = err
	}
	return byField
}

// settleRepeats reports each repeated entry once: as server-side apply's refusal, or else as validation's if there is one.
func (d report) settleRepeats(errs []Error) []Error {
	if len(d.Repeats) == 0 {
		return errs
	}
	refused, firstIn := map[string]bool{}, map[string]diag.Path{}
	for _, r := range slices.Backward(d.Repeats) {
		firstIn[r.Entry[:len(r.Entry)-1].String()] = r.Entry
		refused[r.Entry.String()] = false
	}
	errs = slices.DeleteFunc(errs, func(c Error) bool {
		if c.Type != field.ErrorTypeDuplicate && c.Type != field.ErrorTypeRequired && c.Cause != cause.NotUnique {
			return false
		}
		// The server names the earlier of two spread constraints.
		if strings.HasSuffix(c.Field, "whenUnsatisfiable}") && firstIn[c.Path[:len(c.Path)-1].String()] != nil {
			c.Path = firstIn[c.Path[:len(c.Path)-1].String()]
		}
		for length := len(c.Path); length > 0 && length >= len(c.Path)-1; length-- {
			entry := c.Path[:length].String()
			if _, repeated := refused[entry]; repeated {
				refused[entry] = true
				return d.ServerSide && c.Type != field.ErrorTypeRequired
			}
		}
		return false
	})
	for _, r := range d.Repeats {
		// Two entries without a key are reported for lacking it.
		keyless := len(r.Fault.Path) == len(r.Entry)
		// Server-side apply compares keys before the server drops anything.
		doubted := d.Masked.Covers(r.Fault.Path, true) && (!d.ServerSide || d.Object.At(r.Fault.Path).Str() == "")
		if doubted || refused[r.Entry.String()] && (!d.ServerSide || keyless && d.Object.At(r.Entry).Fields() != nil) {
			continue
		}
		d.Faults = append(d.Faults, r.Fault)
		d.Masked.Add(r.Entry, decode.Field)
	}
	return errs
}

// addErrors makes one fault of all that is said of one field.
func (d report) addErrors(errs []Error) {
	// A dropped or wrapped value explains the error that follows from it.
	causes := map[string]int{}
	for i, fault := range d.Faults {
		switch fault.Reason {
		case api.Dropped:
			causes[fault.Path[:len(fault.Path)-1].String()] = i
		case api.Advice:
			causes[fault.Path.String()] = i
		}
	}
	said := map[string]bool{}
	for _, c := range errs {
		key := c.Path.String()
		i, caused := causes[key]
		if c.Node.Fields() != nil {
			// Several things can be wrong with a map.
			key += c.Detail
		}
		if said[key] {
			continue
		}
		said[key] = true
		fault := Fault(d.Request, c)
		if c.Tolerated {
			fault.Reason = api.Advice
			fault.Message += "; Kubernetes " + d.Release.String() + " accepts the " + d.GVK.Kind + ", but cannot create its pods"
		}
		if caused {
			fault.Message, fault.Help = d.Faults[i].Message+"; then "+fault.Message, d.Faults[i].Help
			d.Faults[i] = fault
			delete(causes, c.Path.String())
		} else {
			d.Faults = append(d.Faults, fault)
		}
	}
}
