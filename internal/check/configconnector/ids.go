package configconnector

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/resolve/target"
)

// idFormat is what the id of a new cloud resource must look like.
type idFormat struct {
	pattern     *regexp.Regexp
	description string
}

func lowerCaseID(shortest, longest int) idFormat {
	const description = "%d to %d lower-case letters, digits and hyphens, with a letter first and no hyphen last"
	pattern := fmt.Sprintf(`^[a-z][-a-z0-9]{%d,%d}[a-z0-9]$`, max(shortest-2, 0), longest-2)
	if shortest == 1 {
		pattern += `|^[a-z]$`
	}
	return idFormat{regexp.MustCompile(pattern), fmt.Sprintf(description, shortest, longest)}
}

// idFormats are from the validators of the Terraform provider that Config Connector is built on.
var idFormats = sync.OnceValue(func() map[string]idFormat {
	formats := map[string]idFormat{
		"IAMServiceAccount": lowerCaseID(6, 30),
		"Project":           lowerCaseID(6, 30),
		"ContainerCluster":  lowerCaseID(1, 40),
		"RedisInstance":     lowerCaseID(2, 41),
		"ComputeRouterNAT":  lowerCaseID(2, 63),
		"ComputeRouterPeer": lowerCaseID(2, 63),
		"BigQueryDataset":   {regexp.MustCompile(`^\w+$`), "only letters, digits and underscores"},
		"IAMCustomRole":     {regexp.MustCompile(`^[\w.]{3,64}$`), "3 to 64 letters, digits, underscores and dots"},
		"StorageBucket": {
			regexp.MustCompile(`^[a-z0-9][-\w]{1,61}[a-z0-9]$|^[a-z0-9][-\w]{0,62}(\.[-\w]{1,63})+$`),
			"3 to 63 characters, or parts of up to 63 between dots",
		},
	}
	for kind := range strings.FieldsSeq(`ComputeAddress ComputeBackendBucket ComputeFirewall ComputeInstanceTemplate
		ComputeNetwork ComputeNetworkEndpointGroup ComputeNetworkPeering ComputeRouter ComputeSecurityPolicy
		ComputeSSLCertificate ComputeSubnetwork ComputeVPNGateway`) {
		formats[kind] = lowerCaseID(1, 63)
	}
	return formats
})

// IDFault returns why Google would not create a resource under the object's id.
func IDFault(o *target.Object) (diag.Finding, bool) {
	format, limited := idFormats()[o.Kind]
	if !limited {
		return diag.Finding{}, false
	}
	at, help := diag.At("spec", "resourceID"), "correct it"
	if !o.At(at).IsSet() {
		at, help = diag.AtName, "set spec.resourceID to such an id, or rename the object"
	}
	id := o.At(at).Str()
	// A name that Kubernetes refuses is a fault of its own, and a path or a domain names a resource that exists.
	isOtherFault := len(validation.IsDNS1123Subdomain(o.Name)) > 0 || o.Unknown.Touches(at)
	if id == "" || isOtherFault || strings.ContainsAny(id, "/:$") || format.pattern.MatchString(id) {
		return diag.Finding{}, false
	}
	return diag.Finding{
		Path: at, Help: help,
		Message: fmt.Sprintf("%.80q is no valid id for a new %s, which takes %s, so it never becomes ready",
			id, o.Kind, format.description),
	}, true
}
