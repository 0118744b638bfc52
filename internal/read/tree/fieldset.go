package tree

import "github.com/knvet/knvet/internal/diag"

// indexAbove is the size past which a search through a map's fields costs more than an index.
const indexAbove = 32

// fieldSet collects a map's fields, keeping their keys unique.
type fieldSet struct {
	fields []Node
	index  map[string]int
}

func (s *fieldSet) find(key string) int {
	if s.index == nil && len(s.fields) > indexAbove {
		s.index = make(map[string]int, 2*len(s.fields))
		for i := range s.fields {
			s.index[s.fields[i].Key] = i
		}
	}
	if s.index != nil {
		if i, found := s.index[key]; found {
			return i
		}
		return -1
	}
	for i := range s.fields {
		if s.fields[i].Key == key {
			return i
		}
	}
	return -1
}

// put returns a blank field for the key, in place of an earlier one if there is one.
func (s *fieldSet) put(key string) (field *Node, repeated bool) {
	if i := s.find(key); i >= 0 {
		s.fields[i] = Node{Key: key}
		return &s.fields[i], true
	}
	if s.index != nil {
		s.index[key] = len(s.fields)
	}
	s.fields = append(s.fields, Node{Key: key})
	return &s.fields[len(s.fields)-1], false
}

// Index speeds up many look-ups in the same large maps. Its zero value is ready to use.
type Index struct{ sets map[*Node]*fieldSet }

// Child takes one step down from parent.
func (x *Index) Child(parent *Node, step diag.Step) *Node {
	if step.InList {
		return parent.At(diag.Path{step})
	}
	return x.Get(parent, step.Key)
}

// Get is like parent.Get(key).
func (x *Index) Get(parent *Node, key string) *Node {
	if len(parent.Fields()) <= indexAbove {
		return parent.field(key)
	}
	if x.sets == nil {
		x.sets = map[*Node]*fieldSet{}
	}
	if x.sets[parent] == nil {
		x.sets[parent] = &fieldSet{fields: parent.Children}
	}
	if i := x.sets[parent].find(key); i >= 0 {
		return &parent.Children[i]
	}
	return nil
}
