package library

import (
	"cmp"
	"strings"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/knvet/knvet/internal/check/admission/kyverno/variable"
)

// dockerHub is how Kyverno's CEL spells the default registry, unlike its JMESPath.
const dockerHub = "index.docker.io"

// image is the value of image(name). Only its methods look inside.
type image struct {
	types.Null
	parts variable.Image
}

func parseImage(name ref.Val) ref.Val {
	text, isText := name.(types.String)
	if !isText {
		return types.MaybeNoSuchOverloadErr(name)
	}
	parsed, err := variable.ParseImage(string(text), dockerHub)
	if err != nil {
		return types.WrapErr(err)
	}
	if parsed.Registry == variable.DefaultRegistry {
		parsed.Registry = dockerHub
	}
	if parsed.Registry == dockerHub && !strings.Contains(parsed.Path, "/") {
		parsed.Path = "library/" + parsed.Path
	}
	return image{parts: parsed}
}

var imageMethods = map[string]func(variable.Image) any{
	"registry":       func(i variable.Image) any { return i.Registry },
	"repository":     func(i variable.Image) any { return i.Path },
	"tag":            func(i variable.Image) any { return i.Tag },
	"digest":         func(i variable.Image) any { return i.Digest },
	"containsDigest": func(i variable.Image) any { return i.Digest != "" },
	"identifier":     func(i variable.Image) any { return cmp.Or(i.Digest, i.Tag) },
	"identifierWithSeparator": func(i variable.Image) any {
		return strings.TrimPrefix(i.String(), i.Registry+"/"+i.Path)
	},
}

func imageFunctions() (all []cel.EnvOption) {
	isImage := func(name ref.Val) ref.Val { return types.Bool(!types.IsError(parseImage(name))) }
	functions := map[string]func(ref.Val) ref.Val{
		"image": parseImage, "parseImageReference": parseImage, "isImage": isImage,
	}
	for name, call := range functions {
		overload := cel.Overload(overloadID(name, 1), anyValues(1), cel.DynType, cel.UnaryBinding(call))
		all = append(all, cel.Function(name, overload))
	}
	for name, part := range imageMethods {
		all = append(all, method(name, func(args ...ref.Val) ref.Val {
			receiver, isImage := args[0].(image)
			if !isImage {
				return types.MaybeNoSuchOverloadErr(args[0])
			}
			return types.DefaultTypeAdapter.NativeToValue(part(receiver.parts))
		}))
	}
	return all
}
