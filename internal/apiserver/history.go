package apiserver

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/knvet/knvet/internal/release"
)

func asOfRelease(_ Request, _ runtime.Object, errs field.ErrorList) field.ErrorList { return errs }

func validateRemoved(Request, release.Kind) field.ErrorList { return nil }
