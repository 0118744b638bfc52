package kustomize

import (
	"errors"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/ifc"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/knvet/knvet/internal/diag"
)

// layer is one kustomization or component of a build. It is the loader that its plugins read through.
type layer struct {
	types.Kustomization
	// Loader is kustomize's own, which enters directories.
	ifc.Loader
	b      *build
	parent *layer
	// clone is the top of the pulled repository that holds the layer, if any.
	clone string
	file  string
	// former holds, for a list that has a deprecated spelling too, how many entries have the current one.
	former map[string]int
}

// formerNames are the deprecated spellings of lists. kustomize appends their entries to the others.
var formerNames = map[string]string{"resources": "bases", "images": "imageTags", "helmCharts": "helmChartInflationGenerator"}

func (b *build) topLayer() (*layer, error) {
	l := &layer{b: b, Loader: b.loaderAt(b.Dir)}
	if b.Top != nil {
		return l, l.decode(b.Top)
	}
	return l, l.read(".")
}

// follow starts on a field of the kustomization.
func (l *layer) follow(field string) { l.b.follow(Place{File: l.file, Field: diag.At(field)}) }

// followEntry starts on an entry of one of its lists.
func (l *layer) followEntry(list string, i int) {
	if current, renamed := l.former[list]; renamed && i >= current {
		list, i = formerNames[list], i-current
	}
	l.b.follow(Place{File: l.file, Field: diag.At(list).Index(i)})
}

// read finds and decodes the kustomization of the layer's directory, which its parent calls name.
func (l *layer) read(name string) error {
	names := konfig.RecognizedKustomizationFileNames()
	l.prefetch(names)
	var found []loadedFile
	for _, candidate := range names {
		file, err := l.load(candidate)
		if failure, ok := errors.AsType[*Failure](err); ok && (failure.Cause == OutsideRepository || failure.Cause == PastLimit) {
			return &Failure{Cause: failure.Cause, Subject: filepath.ToSlash(filepath.Join(name, candidate)), Words: failure.Words}
		} else if err == nil {
			found = append(found, loadedFile{l.nameOf(candidate), file.Data})
		}
	}
	switch len(found) {
	case 0:
		return &Failure{Cause: NoKustomization, Subject: l.nameOf(".")}
	case 1:
		l.file = found[0].name
		return l.decode(found[0].data)
	default:
		l.b.follow(Place{File: found[0].name})
		return &Failure{Cause: SeveralKustomizations, Subject: l.nameOf(".")}
	}
}

func (l *layer) decode(data []byte) error {
	l.b.follow(Place{File: l.file})
	var err error
	if l.Kustomization, err = Decode(data); err != nil {
		return err
	}
	l.former = map[string]int{"resources": len(l.Resources), "images": len(l.Images), "helmCharts": len(l.HelmCharts)}
	l.FixKustomization()
	if err := l.CheckEmpty(); err != nil && (l.parent != nil || !l.b.BuildMetadata) {
		return err
	}
	if faults := l.EnforceFields(); len(faults) > 0 {
		l.follow(strings.Fields(faults[0])[0])
		return errors.New(faults[0])
	}
	return l.setSchema()
}

// accumulate adds the layer's objects to a, and then transforms all that a holds.
func (l *layer) accumulate(a *accumulator) error {
	l.prefetch(l.Resources)
	for i, entry := range l.Resources {
		l.followEntry("resources", i)
		if err := l.include(a, entry); err != nil {
			return err
		}
	}
	for _, stage := range []func(*accumulator) error{l.loadSpecs, l.generate, l.applyComponents, l.transform, l.validate, l.declareVars} {
		if err := stage(a); err != nil {
			return err
		}
	}
	return nil
}

// include adds the objects of a file or a base.
func (l *layer) include(a *accumulator, entry string) error {
	err := l.includeAvailable(a, entry)
	if hasCause(err, NotPulled) {
		a.lacksObjects = true
		return nil
	}
	return err
}

func (l *layer) includeAvailable(a *accumulator, entry string) error {
	_, _, isRepository := repositoryRef(entry)
	if isRepository && !mayBeFile(entry) {
		return l.includeBase(a, entry)
	}
	file, err := l.load(entry)
	switch {
	case file.IsDir, hasCause(err, NotOnServer) && fileRef(entry).MayBeRepository:
		return l.includeBase(a, entry)
	case err != nil:
		return err
	}
	objects, err := l.objectsIn(entry, file)
	if err != nil {
		return err
	}
	return a.add(objects)
}

func (l *layer) includeBase(a *accumulator, entry string) error {
	place := l.b.entry
	base, err := l.enter(entry)
	if err != nil {
		return err
	}
	built, err := base.cached(func() (*accumulator, error) {
		built := &accumulator{}
		return built, base.apply(built, entry, types.KustomizationKind)
	})
	if err != nil {
		return err
	}
	l.b.follow(place)
	return l.b.merge(a, built)
}

func (l *layer) applyComponents(a *accumulator) error {
	for i, entry := range l.Components {
		l.followEntry("components", i)
		component, err := l.enter(entry)
		if hasCause(err, NotPulled) {
			a.lacksObjects = true
			a.markUnfinished()
			continue
		}
		if err != nil {
			return err
		}
		if err := component.apply(a, entry, types.ComponentKind); err != nil {
			return err
		}
		l.followEntry("components", i)
		applied := *a
		*a = accumulator{}
		if err := l.b.merge(a, &applied); err != nil {
			return err
		}
	}
	return nil
}

// apply reads the layer, which must be of the kind, and accumulates it.
func (l *layer) apply(a *accumulator, name, kind string) error {
	entry := l.b.entry
	if err := l.read(name); err != nil {
		return err
	}
	if l.Kind == kind {
		return l.accumulate(a)
	}
	l.b.follow(entry)
	if kind == types.ComponentKind {
		return &Failure{Cause: NotAComponent, Subject: name}
	}
	return &Failure{Cause: IsAComponent, Subject: name}
}

func (l *layer) objectsIn(entry string, file File) ([]*object, error) {
	name := l.nameOf(entry)
	l.b.loaded = []loadedFile{{name, file.Data}}
	resources, err := l.b.parseFile(file)
	if err != nil {
		return nil, err
	}
	objects := make([]*object, len(resources))
	for i, r := range resources {
		place := Place{File: name, Object: ID{Kind: r.GetKind(), Namespace: r.GetNamespace(), Name: r.GetName()}}
		objects[i] = l.b.newObject(r, Source{Step: Step{Kind: Read, Place: place}})
	}
	return objects, nil
}
