package kustomize

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/filters/refvar"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// declareVars ties each of the layer's vars to its object, which may be renamed before the var is resolved.
func (l *layer) declareVars(a *accumulator) error {
	for i, v := range l.Vars {
		l.followEntry("vars", i)
		id := resid.NewResIdWithNamespace(v.ObjRef.GVK(), v.ObjRef.Name, v.ObjRef.Namespace)
		matches := id.GvknEquals
		if id.Namespace != "" || id.IsClusterScoped() {
			matches = id.Equals
		}
		objects := among(a.objects, resMapOf(a.objects).GetMatchingResourcesByAnyId(matches))
		if len(objects) > 1 {
			return fmt.Errorf("the var %s refers to %d objects", v.Name, len(objects))
		}
		for _, o := range objects {
			o.vars = append(slices.Clip(o.vars), v.Name)
		}
		v.Defaulting()
		if err := a.addVars(variable{v, l.b.entry}); err != nil {
			return err
		}
	}
	return nil
}

func (a *accumulator) addVars(vars ...variable) error {
	for _, v := range vars {
		if slices.ContainsFunc(a.vars, func(other variable) bool { return other.Name == v.Name }) {
			return fmt.Errorf("the var %s is declared twice", v.Name)
		}
		a.vars = append(a.vars, v)
	}
	return nil
}

func (b *build) resolveVars(a *accumulator) (err error) {
	if len(a.vars) == 0 {
		return nil
	}
	values := map[string]any{}
	for _, v := range a.vars {
		b.follow(v.place)
		i := slices.IndexFunc(a.objects, func(o *object) bool { return slices.Contains(o.vars, v.Name) })
		if i < 0 && a.lacksObjects {
			a.markUsers("$(" + v.Name + ")")
			continue
		}
		if i < 0 {
			return fmt.Errorf("the var %s refers to %s %s, which is not among the resources", v.Name, v.ObjRef.Kind, v.ObjRef.Name)
		}
		if values[v.Name], err = a.objects[i].GetFieldValue(v.FieldRef.FieldPath); err != nil {
			return fmt.Errorf("the var %s refers to the field %s, which its object lacks", v.Name, v.FieldRef.FieldPath)
		}
	}
	expand := refvar.MakePrimitiveReplacer(map[string]int{}, values)
	return a.change(Step{Kind: Derived}, a.objects, func(resmap.ResMap) error {
		for _, o := range a.objects {
			b.follow(o.source.Place)
			for _, field := range a.specs.VarReference {
				if err := o.ApplyFilter(refvar.Filter{MappingFunc: expand, FieldSpec: field}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
