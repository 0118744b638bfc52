package apiserver

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/diag"
)

// complaint is an error of the server's, with its place in the manifest.
type complaint struct {
	*field.Error
	place
}

// report joins what decoding found with the server's errors and warnings, so that each fault appears once.
// The root shape is nil for a custom resource.
func (d *decoder) report(root *shape, errs field.ErrorList, warnings []string) []Fault {
	if len(errs)+len(warnings)+len(d.repeats) == 0 {
		return d.faults
	}
	l := &locator{Request: d.Request, root: root}
	complaints := make([]complaint, len(errs))
	for i, err := range errs {
		complaints[i] = complaint{err, l.locate(err.Field, err.BadValue, err.Detail)}
	}
	complaints = d.settleRepeats(d.withoutEchoes(l, complaints))
	if root != nil {
		complaints = joinMissing(d.Object, complaints)
	}
	d.addComplaints(complaints)
	d.addWarnings(l, warnings)
	return d.faults
}

// settleRepeats reports each repeated entry once: as server-side apply's refusal, or else as validation's if there is one.
func (d *decoder) settleRepeats(complaints []complaint) []complaint {
	if len(d.repeats) == 0 {
		return complaints
	}
	refused := map[string]bool{}
	for _, r := range d.repeats {
		refused[r.entry.String()] = false
	}
	complaints = slices.DeleteFunc(complaints, func(c complaint) bool {
		if c.Type != field.ErrorTypeDuplicate && c.Type != field.ErrorTypeRequired && !strings.Contains(c.Detail, "unique") {
			return false
		}
		if strings.HasSuffix(c.Field, "whenUnsatisfiable}") {
			// The server names the earlier of two spread constraints.
			c.path = d.repeatIn(c.path)
		}
		for length := len(c.path); length > 0 && length >= len(c.path)-1; length-- {
			entry := c.path[:length].String()
			if _, repeated := refused[entry]; repeated {
				refused[entry] = true
				return d.ServerSide && c.Type != field.ErrorTypeRequired
			}
		}
		return false
	})
	for _, r := range d.repeats {
		// Two entries without a key are reported for lacking it.
		keyless := len(r.fault.Path) == len(r.entry)
		// Server-side apply compares keys before the server drops anything.
		doubted := d.doubts.cover(r.fault.Path, true) && (!d.ServerSide || d.Object.At(r.fault.Path).Str() == "")
		if doubted || refused[r.entry.String()] && (!d.ServerSide || keyless && d.Object.At(r.entry).Fields() != nil) {
			continue
		}
		d.faults = append(d.faults, r.fault)
		d.doubts.add(r.entry, doubtItself)
	}
	return complaints
}

// repeatIn returns a repeated entry of the list that holds the given one.
func (d *decoder) repeatIn(entry diag.Path) diag.Path {
	for _, r := range d.repeats {
		if len(r.entry) == len(entry) && r.entry.HasPrefix(entry[:len(entry)-1]) {
			return r.entry
		}
	}
	return entry
}

// addComplaints makes one fault of all that is said of one field.
func (d *decoder) addComplaints(complaints []complaint) {
	// A dropped or wrapped value explains the error that follows from it.
	causes := map[string]int{}
	for i, fault := range d.faults {
		switch fault.Reason {
		case Dropped:
			causes[fault.Path[:len(fault.Path)-1].String()] = i
		case Advice:
			causes[fault.Path.String()] = i
		}
	}
	said := map[string]bool{}
	for _, c := range complaints {
		key := c.path.String()
		i, caused := causes[key]
		if c.node.Fields() != nil {
			// Several things can be wrong with a map.
			key += c.Detail
		}
		if said[key] {
			continue
		}
		said[key] = true
		fault := invalidFault(d.Request, c)
		if d.tolerated[c.Error] {
			fault.Reason = Advice
			fault.Message += "; Kubernetes " + d.Release.String() + " accepts the " + d.GVK.Kind + ", but cannot create its pods"
		}
		if caused {
			fault.Message, fault.Help = d.faults[i].Message+"; then "+fault.Message, d.faults[i].Help
			d.faults[i] = fault
			delete(causes, c.path.String())
		} else {
			d.faults = append(d.faults, fault)
		}
	}
}

// nameOf is a path's last key, with any indexes after it.
func nameOf(path diag.Path) string {
	start := len(path) - 1
	for start > 0 && path[start].InList {
		start--
	}
	if start < 0 {
		return "the object"
	}
	return path[start].Key + path[start+1:].String()
}
