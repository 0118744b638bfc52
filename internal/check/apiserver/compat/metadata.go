package compat

import (
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/check/apiserver/api"
	"github.com/knvet/knvet/internal/check/apiserver/decode"
	"github.com/knvet/knvet/internal/diag"
)

// ValidateMetadata checks the metadata of a kind whose own validation is not available.
func ValidateMetadata(request api.Request, validName validation.ValidateNameFunc) field.ErrorList {
	var meta metav1.ObjectMeta
	decode.New(request).At(diag.At("metadata"), decode.ObjectMeta, &meta)
	meta.Namespace, meta.ManagedFields = "", nil
	return validation.ValidateObjectMeta(&meta, false, validName, field.NewPath("metadata"))
}
