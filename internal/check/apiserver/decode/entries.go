package decode

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// Repeat is a list entry that has the key of an earlier one.
type Repeat struct {
	Entry diag.Path
	Fault api.Fault
}

// checkEntries applies server-side apply's demand that each entry of a keyed list or set has a key of its own.
func (d *Decoder) checkEntries(list *tree.Node, m *Member) {
	items := list.Items()
	inStatus := len(d.stack) > 1 && d.stack[1].step.Key == "status"
	if !d.ServerSide && (len(items) < 2 || inStatus) {
		return
	}
	seen := make(map[entryKey]struct{}, min(len(items), 8))
	for i := range items {
		item := &items[i]
		key, complete := keyOf(item, m)
		switch _, repeated := seen[key]; {
		case !complete && inStatus && item.IsSet():
			// Old releases do not publish the defaults of all such keys.
		case !complete:
			d.keylessEntry(item, m, i)
		case repeated:
			entry := d.path().Key(m.Name).Index(i)
			d.Repeats = append(d.Repeats, Repeat{entry, RepeatedEntryFault(entry, item, m.Keys)})
		default:
			seen[key] = struct{}{}
		}
	}
}

// entryKey holds the first key apart, since most lists have no other.
type entryKey struct{ first, rest string }

func keyOf(item *tree.Node, m *Member) (key entryKey, complete bool) {
	if m.IsSet {
		return entryKey{first: keyText(item)}, api.IsScalar(item)
	}
	for i, name := range m.Keys {
		value, keyMember := item.Get(name), m.Shape.Element.Member(name)
		text := keyText(value)
		if value == nil {
			text = keyMember.Default
		}
		complete = complete || value != nil || keyMember.HasDefault
		if i == 0 {
			key.first = text
		} else {
			key.rest += text + "\x00"
		}
	}
	return key, complete && item.Kind() == tree.Map
}

func keyText(value *tree.Node) string {
	switch value.Kind() {
	case tree.Absent:
		return ""
	case tree.String:
		return value.Text
	case tree.Int:
		return strconv.FormatInt(value.Int(), 10)
	}
	return fmt.Sprint("\x00", value.Plain())
}

func (d *Decoder) keylessEntry(item *tree.Node, m *Member, i int) {
	entry := d.path().Key(m.Name).Index(i)
	switch {
	case !d.ServerSide:
	case item.Kind() == tree.Null:
		d.add(api.Fault{Reason: api.WrongType, Finding: diag.Finding{
			Path:    entry,
			Message: api.NameOf(entry) + " is empty, which server-side apply refuses",
			Help:    "fill in the entry or remove its dash",
		}})
		d.Masked.AddUnknown(entry)
	case item.Kind() == tree.Map && !m.IsSet && !d.Masked.Covers(entry.Key(m.Keys[0]), false):
		d.add(api.Fault{Reason: api.Invalid, Finding: diag.Finding{
			Path:    entry.Key(m.Keys[0]),
			Help:    "add " + m.Keys[0],
			Message: fmt.Sprintf("%s is required: server-side apply tells the entries of %s apart by it", m.Keys[0], m.Name),
		}})
		d.Masked.Add(entry.Key(m.Keys[0]), Subtree)
	}
}

// RepeatedEntryFault points at the entry's first key. A set's entry has no keys but itself.
func RepeatedEntryFault(entry diag.Path, item *tree.Node, keys []string) api.Fault {
	list := api.NameOf(entry[:len(entry)-1])
	fault := api.Fault{Reason: api.RepeatedEntry, Finding: diag.Finding{
		Path: entry, Help: "remove one of the two entries",
	}}
	if len(keys) == 0 {
		fault.Message = fmt.Sprintf("%s has %s twice", list, api.Show(item))
		return fault
	}
	var values []string
	for _, key := range keys {
		if value := item.Get(key); value.IsSet() {
			if values = append(values, key+" "+api.Show(value)); len(values) == 1 {
				fault.Path = entry.Key(key)
			}
		}
	}
	if values == nil {
		values = []string{"no " + keys[0]}
	}
	fault.Message = fmt.Sprintf("%s has two entries with %s", list, strings.Join(values, " and "))
	fault.Help += ", or change its " + keys[0]
	return fault
}
