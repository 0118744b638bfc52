package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/knvet/knvet/internal/support/store"
)

// cacheSize is the most bytes of packed objects that a Builder keeps. Past it, the cache starts anew.
const cacheSize = 96 << 20

// cache holds the parsed files and the built bases of earlier builds.
type cache struct {
	files map[store.Digest][]packed
	bases map[baseKey]*builtBase
	// objects holds one copy of each, since most come through several layers unchanged.
	objects map[packed]packed
	size    int
	packer  packer
}

// baseKey is all that decides a base's objects, but for its files.
type baseKey struct {
	dir                     string
	rootOnly, buildMetadata bool
}

// builtBase is an accumulator, and what it took to fill it.
type builtBase struct {
	// The objects of the accumulator lack their resources.
	accumulator
	resources []packed
	reads     []read
	warnings  []Warning
}

func (c *cache) makeRoom() {
	if c.objects == nil || c.size > cacheSize {
		*c = cache{files: map[store.Digest][]packed{}, bases: map[baseKey]*builtBase{}, objects: map[packed]packed{}}
	}
}

func (c *cache) keep(r *resource.Resource) packed {
	data := c.packer.pack(r)
	kept, known := c.objects[packed(data)]
	if !known {
		kept = packed(data)
		c.objects[kept], c.size = kept, c.size+len(kept)
	}
	return kept
}

// parseFile parses a file of resources, unless one with the same content has been.
func (b *build) parseFile(file File) ([]*resource.Resource, error) {
	if file.Digest == (store.Digest{}) {
		return b.parse(file.Data)
	}
	kept, known := b.cache.files[file.Digest]
	if known {
		resources := make([]*resource.Resource, len(kept))
		for i := range kept {
			resources[i] = kept[i].unpack()
		}
		return resources, nil
	}
	resources, err := b.parse(file.Data)
	if err != nil {
		return nil, err
	}
	b.cache.makeRoom()
	for _, r := range resources {
		kept = append(kept, b.cache.keep(r))
	}
	b.cache.files[file.Digest] = kept
	return resources, nil
}

// cached returns the layer as an earlier build left it, if nothing that it read has changed. Otherwise it calls fill.
func (l *layer) cached(fill func() (*accumulator, error)) (*accumulator, error) {
	b, key := l.b, baseKey{l.Root(), l.b.RootOnly, l.b.BuildMetadata}
	if b.History != NoHistory || b.ownSchema || l.clone != "" {
		return fill()
	}
	if base := b.cache.bases[key]; base != nil && l.wouldRepeat(base.reads) {
		b.reads, b.warnings = append(b.reads, base.reads...), append(b.warnings, base.warnings...)
		return base.restore(), nil
	}
	reads, warnings, external := len(b.reads), len(b.warnings), b.external
	a, err := fill()
	if err != nil || b.external > external {
		return a, err
	}
	b.cache.makeRoom()
	base := &builtBase{
		accumulator: accumulator{specs: a.specs, vars: slices.Clone(a.vars)},
		reads:       distinct(b.reads[reads:]), warnings: slices.Clone(b.warnings[warnings:]),
	}
	for _, o := range a.objects {
		base.objects = append(base.objects, &object{source: o.source, patched: o.patched, vars: o.vars})
		base.resources = append(base.resources, b.cache.keep(o.Resource))
	}
	b.cache.bases[key] = base
	return a, nil
}

// distinct keeps the list short where bases include one another many times over.
func distinct(reads []read) (once []read) {
	seen := make(map[string]bool, len(reads))
	for _, r := range reads {
		if !seen[r.path] {
			seen[r.path], once = true, append(once, r)
		}
	}
	return once
}

// wouldRepeat reports whether reading a base again would give the same answers, and meet no cycle.
func (l *layer) wouldRepeat(reads []read) bool {
	paths := make([]string, len(reads))
	for i, r := range reads {
		paths[i] = r.path
	}
	for i, file := range l.b.files.Open(paths, false) {
		if file.FileInfo != reads[i].info {
			return false
		}
		for above := l.parent; above != nil && file.IsDir; above = above.parent {
			if filesys.ConfirmedDir(above.Root()).HasPrefix(filesys.ConfirmedDir(file.Real)) {
				return false
			}
		}
	}
	return true
}

func (base *builtBase) restore() *accumulator {
	a := &accumulator{specs: base.specs, vars: slices.Clone(base.vars), objects: make([]*object, len(base.objects))}
	for i, o := range base.objects {
		a.objects[i] = new(*o)
		a.objects[i].Resource = base.resources[i].unpack()
	}
	return a
}
