package pattern

import (
	"slices"

	"github.com/knvet/knvet/internal/check/admission/plugin"
	"github.com/knvet/knvet/internal/diag"
)

// Status is what a pattern or a rule makes of an object.
type Status uint8

// The statuses.
const (
	Pass Status = iota
	// Skip is an object that a condition leaves out.
	Skip
	Fail
	// Error is a check that cannot run on the object. The policy's failurePolicy decides what follows.
	Error
	// Undecided is a check that reads something unknown.
	Undecided
)

// Result is the status of a match, with the first field that fails.
type Result struct {
	Status Status
	Path   diag.Path
	// Want is the scalar that the field must fit. Missing and Forbidden say that the field must be added or deleted.
	Want               any
	Missing, Forbidden bool
	// Unknown names what an undecided match depends on.
	Unknown string
	// skipsSiblings is set for a skip that no map or list has yet weighed against its other entries.
	skipsSiblings bool
}

func (r Result) below(step diag.Step) Result {
	if r.Status == Fail {
		r.Path = slices.Insert(r.Path, 0, step)
	}
	return r
}

// matcher remembers, for each conditional or existence anchor that it has met, whether its key was ever there.
type matcher struct{ anchorFound map[string]bool }

// Match holds a value to the pattern. Its numbers must be float64.
func (p *Pattern) Match(value any) Result {
	var m matcher
	result := m.match(p, value)
	if result.Status != Fail || result.Forbidden {
		return result
	}
	for _, found := range m.anchorFound {
		if !found {
			result.Status = Error
		}
	}
	return result
}

func (m *matcher) match(p *Pattern, value any) Result {
	if unknown := plugin.UnknownIn(p.written, value); unknown != "" {
		return Result{Status: Undecided, Unknown: unknown}
	}
	object, isMap := value.(map[string]any)
	list, isList := value.([]any)
	switch p.written.(type) {
	case map[string]any:
		if isMap {
			return m.matchMap(p, object)
		}
	case []any:
		if isList && len(p.items) > 0 {
			return m.matchList(p, list)
		}
	default:
		if isList {
			return m.matchList(&Pattern{items: []*Pattern{p}}, list)
		}
		if Scalar(p.written, value) {
			return Result{}
		}
	}
	return p.mismatch(value == nil)
}

// mismatch leads on to the first field that the pattern demands, since that is what a user must write.
func (p *Pattern) mismatch(missing bool) Result {
	switch p.written.(type) {
	case map[string]any:
		if i := slices.IndexFunc(p.others, func(f field) bool { return f.anchor == Plain }); i >= 0 && missing {
			return p.others[i].mismatch(missing).below(diag.Step{Key: p.others[i].name})
		}
	case []any:
	default:
		return Result{Status: Fail, Want: p.written, Missing: missing}
	}
	return Result{Status: Fail, Missing: missing}
}

// matchList holds every item to the pattern's first one. Lists of lists are compared by position.
func (m *matcher) matchList(p *Pattern, list []any) Result {
	_, byPosition := p.items[0].written.([]any)
	if byPosition {
		if len(list) < len(p.items) {
			return Result{Status: Fail}
		}
		list = list[:len(p.items)]
	}
	var undecided Result
	skipped := 0
	for i, item := range list {
		itemPattern := p.items[0]
		if byPosition {
			itemPattern = p.items[i]
		}
		switch result := m.match(itemPattern, item); result.Status {
		case Fail:
			return result.below(diag.Step{Index: i, InList: true})
		case Skip:
			skipped++
		case Undecided:
			undecided = result
		}
	}
	if skipped > 0 && skipped == len(list) {
		return Result{Status: Skip}
	}
	return undecided
}

func (m *matcher) matchMap(p *Pattern, object map[string]any) Result {
	undecided := m.matchAnchored(p.anchored, object)
	mayBeSkipped := slices.ContainsFunc(p.anchored, field.decidesSkip)
	if undecided.Status != Pass && (undecided.Status != Undecided || mayBeSkipped) {
		return undecided
	}
	for _, f := range p.others {
		switch result := m.matchField(f, object); {
		case result.Status == Undecided && !f.decidesSkip():
			undecided = result
		case result.Status != Pass:
			return result
		}
	}
	return undecided
}

func (f field) decidesSkip() bool { return f.anchor.isCondition() || f.maySkip }

// matchAnchored skips the map if one of its own conditions does not hold, or if every anchored field is skipped.
func (m *matcher) matchAnchored(fields []field, object map[string]any) Result {
	var undecided Result
	skipped := 0
	for _, f := range fields {
		switch result := m.matchField(f, object); {
		case result.skipsSiblings:
			return Result{Status: Skip}
		case result.Status == Skip:
			skipped++
		case result.Status == Undecided && !f.decidesSkip():
			undecided = result
		case result.Status != Pass:
			return result
		}
	}
	if skipped > 0 && skipped == len(fields) {
		return Result{Status: Skip}
	}
	return undecided
}

// matchField takes the best key for a wildcard, of which Kyverno takes one at random.
func (m *matcher) matchField(f field, object map[string]any) Result {
	var result Result
	for _, key := range f.keysIn(object) {
		value, found := object[key]
		if f.anchor == Conditional || f.anchor == Existence {
			m.note(f.name, found)
		}
		result = m.matchValue(f, value, found).below(diag.Step{Key: key})
		if result.Status != Fail {
			break
		}
	}
	return result
}

func (m *matcher) note(name string, found bool) {
	if m.anchorFound == nil {
		m.anchorFound = map[string]bool{}
	}
	m.anchorFound[name] = m.anchorFound[name] || found
}

func (m *matcher) matchValue(f field, value any, found bool) Result {
	skip := Result{Status: Skip, skipsSiblings: true}
	switch {
	case f.anchor == Plain && f.written == "*" && value != nil:
		return Result{}
	case f.anchor == Plain && f.written == "*":
		return f.mismatch(true)
	case f.anchor == Conditional && !found:
		return skip
	case f.anchor != Plain && !found:
		return Result{}
	case f.anchor == Negation:
		return Result{Status: Fail, Forbidden: true}
	case f.anchor == Existence:
		return m.matchExistence(f.Pattern, value)
	}
	result := m.match(f.Pattern, value)
	if f.anchor.isCondition() && (result.Status == Fail || result.Status == Skip) {
		return skip
	}
	return result
}

// matchExistence asks that each item of the pattern match some item of the list.
func (m *matcher) matchExistence(p *Pattern, value any) Result {
	if unknown := plugin.UnknownIn(value); unknown != "" {
		return Result{Status: Undecided, Unknown: unknown}
	}
	list, _ := value.([]any)
	var outcome Result
	for _, wanted := range p.items {
		best := Result{Status: Fail, Missing: true}
		for _, item := range list {
			result := m.match(wanted, item)
			if best.Status != Pass && (result.Status == Pass || result.Status == Undecided) {
				best = result
			}
		}
		if best.Status == Fail {
			return best
		}
		if best.Status == Undecided {
			outcome = best
		}
	}
	return outcome
}
