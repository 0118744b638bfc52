package configconnector

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
	"github.com/knvet/knvet/internal/support/nearest"
)

var atReferredKind = diag.At("spec", "resourceRef", "kind")

// IAMTargetFault returns what is wrong with the kind that an IAM object refers to.
// The finding is Accepted if only the controller fails, and has a doubt if a later release may know the kind.
func IAMTargetFault(o *target.Object) (diag.Finding, bool) {
	if o.GVK.Group != "iam."+domain || !slices.Contains(iamKinds, o.Kind) || o.Unknown.Touches(atReferredKind) {
		return diag.Finding{}, false
	}
	kind := o.At(atReferredKind).Str()
	f := diag.Finding{
		Path:    atReferredKind,
		Message: fmt.Sprintf("%.80s takes no IAM policy, so Config Connector's webhook refuses this %s", kind, o.Kind),
		Help:    "grant the role on a parent that takes one, such as the Project",
	}
	switch {
	case kind == "" || slices.Contains(kindsWithAuditConfig, kind):
		return f, false
	case o.Kind == "IAMAuditConfig":
		f.Message = fmt.Sprintf("%.80s takes no audit config, so Config Connector's webhook refuses this", kind)
		f.Help = "refer to one of " + strings.Join(kindsWithAuditConfig, ", ")
	case slices.Contains(kindsWithIAM, kind):
		return f, false
	case slices.Contains(dclKindsWithoutIAM, kind):
	case slices.Contains(terraformKindsWithoutIAM, kind):
		f.Message = fmt.Sprintf("%s takes no IAM policy, so this %s is stored and never becomes ready", kind, o.Kind)
		f.Accepted = true
	default:
		return unknownTarget(f, kind), true
	}
	return f, true
}

func unknownTarget(f diag.Finding, kind string) diag.Finding {
	meant, near := nearest.To(kind, slices.Concat(kindsWithIAM, dclKindsWithoutIAM, terraformKindsWithoutIAM))
	isTypo := near && nearest.IsOneTypo(kind, meant)
	lacksService := func(whole string) bool { return strings.HasSuffix(whole, kind) }
	if i := slices.IndexFunc(kindsWithIAM, lacksService); !isTypo && i >= 0 {
		meant, isTypo = kindsWithIAM[i], true
	}
	if isTypo {
		f.Message = fmt.Sprintf("Config Connector has no kind %.80s, so its webhook refuses this reference", kind)
		f.Help = "did you mean " + meant + "?"
		return f
	}
	if near {
		f.Help = "did you mean " + meant + "? If not, " + f.Help
	}
	f.Doubts = f.Doubts.With(diag.NewerRelease, "Config Connector")
	return f
}
