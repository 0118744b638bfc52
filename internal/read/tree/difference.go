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
		step := after.stepTo(i)
		if below, differs := FirstDifference(index.Child(before, step[0]), &after.Children[i]); differs {
			return append(step, below...), true
		}
	}
	for i := range before.Children {
		if step := before.stepTo(i); index.Child(after, step[0]) == nil {
			return step, true
		}
	}
	return nil, false
}

func (n *Node) stepTo(child int) diag.Path {
	if n.Kind() == List {
		return diag.Path{}.Index(child)
	}
	return diag.At(n.Children[child].Key)
}
