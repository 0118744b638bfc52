package apiserver

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/core"
)

// statefulSetErrors allows for how little of a StatefulSet older releases look at.
func (d *decoder) statefulSetErrors(set *apps.StatefulSet, errs field.ErrorList) field.ErrorList {
	d.tolerated = map[*field.Error]bool{}
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		unshiftVolume(set, err)
		inPod := strings.HasPrefix(err.Field, "spec.template.spec") && err.Field != "spec.template.spec.restartPolicy" &&
			!strings.Contains(err.Detail, "in StatefulSet")
		d.tolerated[err] = d.Release < 34 && !isImmutable(err) && (inPod || strings.HasPrefix(err.Field, "spec.volumeClaimTemplates"))
		return d.Release < 27 && err.Field == "metadata.name" && len(validation.IsDNS1123Subdomain(set.Name)) == 0
	})
}

// unshiftVolume corrects an error's volume index. The server validates a list that has a volume
// for each claim template first, in any order, and then those of the pod that no template replaces.
func unshiftVolume(set *apps.StatefulSet, err *field.Error) {
	const volumes = "spec.template.spec.volumes["
	rest, found := strings.CutPrefix(err.Field, volumes)
	if !found {
		return
	}
	digits, rest, _ := strings.Cut(rest, "]")
	position, _ := strconv.Atoi(digits)
	claims := map[string]bool{}
	for _, claim := range set.Spec.VolumeClaimTemplates {
		claims[claim.Name] = true
	}
	if position -= len(claims); position < 0 {
		name, _ := scalarText(err.BadValue)
		i := slices.IndexFunc(set.Spec.VolumeClaimTemplates, func(claim core.PersistentVolumeClaim) bool { return claim.Name == name })
		err.Field = fmt.Sprintf("spec.volumeClaimTemplates[%d].metadata.name", max(i, 0))
		return
	}
	for i, volume := range set.Spec.Template.Spec.Volumes {
		if !claims[volume.Name] {
			if position--; position < 0 {
				err.Field = volumes + strconv.Itoa(i) + "]" + rest
				return
			}
		}
	}
}
