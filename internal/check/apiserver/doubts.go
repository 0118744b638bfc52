package apiserver

import "github.com/knvet/knvet/internal/diag"

// doubts records where validation did not see what the manifest says, or
// means, so that its complaints there are no faults of their own.
type doubts struct {
	places map[string]doubt
	// lost holds the keys near values that could not be guessed, for checks across fields.
	lost map[string]bool
}

type doubt uint8

const (
	// doubtWithin covers a field and all inside it.
	doubtWithin doubt = 1 << iota
	// doubtItself covers a complaint about the field as a whole.
	doubtItself
	// doubtGaps covers what the manifest lacks inside the field.
	doubtGaps
)

func (d *doubts) add(path diag.Path, kind doubt) {
	if d.places == nil {
		d.places, d.lost = map[string]doubt{}, map[string]bool{}
	}
	d.places[path.String()] |= kind
}

// lose records that validation saw nothing like the value at a path.
func (d *doubts) lose(path diag.Path) {
	d.add(path, doubtWithin)
	if len(path) > 1 {
		d.add(path[:len(path)-1], doubtItself)
	}
	for _, step := range path[max(len(path)-3, 0):] {
		d.lost[step.Key] = true
	}
}

// cover reports whether a complaint at a path, which the manifest has or lacks, is in doubt.
func (d *doubts) cover(path diag.Path, present bool) bool {
	if d.places == nil {
		return false
	}
	wanted := doubtWithin | doubtItself
	for length := len(path); length >= 0; length-- {
		if d.places[path[:length].String()]&wanted != 0 {
			return true
		}
		if wanted = doubtWithin; !present {
			wanted |= doubtGaps
		}
	}
	return false
}
