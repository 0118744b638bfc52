package tree

import "github.com/knvet/knvet/internal/diag"

// FirstDifference returns the path of the first value that two trees do not share. It ignores the order of keys.
func FirstDifference(before, after *Node) (path diag.Path, differs bool) {
	switch {
	case before.Kind() != after.Kind():
		return nil, true
	case after.Kind() == Absent:
		return nil, false
	case after.Kind() < List:
		return nil, before.Text != after.Text && before.Plain() != after.Plain()
	}
	var index Index
	for i := range after.Children {
		step := after.StepTo(i)
		if below, differs := FirstDifference(index.Child(before, step), &after.Children[i]); differs {
			return append(diag.Path{step}, below...), true
		}
	}
	for i := range before.Children {
		if step := before.StepTo(i); index.Child(after, step) == nil {
			return diag.Path{step}, true
		}
	}
	return nil, false
}
