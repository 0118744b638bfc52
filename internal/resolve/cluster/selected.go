package cluster

import "github.com/knvet/knvet/internal/resolve/target"

// markSelectedElsewhere notes the objects that one sync's clusters do not get, and another's do.
func markSelectedElsewhere(syncs []*target.Sync) {
	type written struct {
		file, kind, name string
		line             int
	}
	keyOf := func(o *target.Object) written { return written{o.Doc.File.Absolute, o.Kind, o.Name, o.Doc.Line} }
	unselected := map[written][]*target.Object{}
	for _, t := range syncs {
		for _, o := range t.Declared {
			if o.On == "" {
				unselected[keyOf(o)] = append(unselected[keyOf(o)], o)
			}
		}
	}
	if len(unselected) == 0 {
		return
	}
	for _, t := range syncs {
		for o := range t.Selected() {
			for _, same := range unselected[keyOf(o)] {
				same.SelectedElsewhere = true
			}
			delete(unselected, keyOf(o))
		}
	}
}
