package compat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/core"

	"github.com/knvet/knvet/internal/check/apiserver/cause"
	"github.com/knvet/knvet/internal/kube/release"
)

// statefulSetErrors allows for how little of a StatefulSet older releases look at.
func statefulSetErrors(m release.Minor, set *apps.StatefulSet, errs []cause.Error) []cause.Error {
	for i, err := range errs {
		unshiftVolume(set, err)
		alwaysChecked := err.Field == "spec.template.spec.restartPolicy" || err.Field == "spec.template.spec.activeDeadlineSeconds" && err.Type == field.ErrorTypeForbidden
		inPod := strings.HasPrefix(err.Field, "spec.template.spec") && !alwaysChecked
		errs[i].Tolerated = m < 34 && err.Cause != cause.Immutable && (inPod || strings.HasPrefix(err.Field, "spec.volumeClaimTemplates"))
	}
	return slices.DeleteFunc(errs, func(err cause.Error) bool {
		return m < 27 && err.Field == "metadata.name" && len(validation.IsDNS1123Subdomain(set.Name)) == 0
	})
}

// unshiftVolume corrects an error's volume index. The server validates a list that has a volume
// for each claim template first, in any order, and then those of the pod that no template replaces.
func unshiftVolume(set *apps.StatefulSet, err cause.Error) {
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
		name, _ := err.Value()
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
