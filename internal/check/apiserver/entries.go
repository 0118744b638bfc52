package apiserver

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/tree"
)

// repeat is a list entry that has the key of an earlier one.
type repeat struct {
	entry diag.Path
	fault Fault
}

// checkEntries applies server-side apply's demand that each entry of a keyed list or set has a key of its own.
func (d *decoder) checkEntries(list *tree.Node, m *member) {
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
			d.repeats = append(d.repeats, repeat{entry, repeatedEntryFault(entry, item, m.Keys)})
		default:
			seen[key] = struct{}{}
		}
	}
}

// entryKey holds the first key apart, since most lists have no other.
type entryKey struct{ first, rest string }

func keyOf(item *tree.Node, m *member) (key entryKey, complete bool) {
	if m.IsSet {
		return entryKey{first: keyText(item)}, isScalar(item)
	}
	for i, name := range m.Keys {
		value, keyMember := item.Get(name), m.shape.element.member(name)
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

func (d *decoder) keylessEntry(item *tree.Node, m *member, i int) {
	entry := d.path().Key(m.Name).Index(i)
	switch {
	case !d.ServerSide:
	case item.Kind() == tree.Null:
		d.add(Fault{Reason: WrongType, Path: entry, Message: nameOf(entry) + " is empty, which server-side apply refuses", Help: "fill in the entry or remove its dash"})
		d.doubts.lose(entry)
	case item.Kind() == tree.Map && !m.IsSet && !d.doubts.cover(entry.Key(m.Keys[0]), false):
		d.add(Fault{
			Reason: Invalid, Path: entry.Key(m.Keys[0]), Help: "add " + m.Keys[0],
			Message: fmt.Sprintf("%s is required: server-side apply tells the entries of %s apart by it", m.Keys[0], m.Name),
		})
		d.doubts.add(entry.Key(m.Keys[0]), doubtWithin)
	}
}

// repeatedEntryFault points at the entry's first key. A set's entry has no keys but itself.
func repeatedEntryFault(entry diag.Path, item *tree.Node, keys []string) Fault {
	list := nameOf(entry[:len(entry)-1])
	fault := Fault{Reason: RepeatedEntry, Path: entry, Help: "remove one of the two entries"}
	if len(keys) == 0 {
		fault.Message = fmt.Sprintf("%s has %s twice", list, show(item))
		return fault
	}
	var values []string
	for _, key := range keys {
		if value := item.Get(key); value.IsSet() {
			if values = append(values, key+" "+show(value)); len(values) == 1 {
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
