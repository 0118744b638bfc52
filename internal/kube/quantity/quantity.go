// Package quantity reads Kubernetes' quantities, such as 500m or 2Gi, at a bounded cost.
package quantity

import (
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// MaxDigits is the longest text of a quantity, and its largest exponent.
// Kubernetes works with every digit, so 1e999999999 would take it hours.
const MaxDigits = 1000

// ErrTooLong is for a quantity past MaxDigits.
var ErrTooLong = fmt.Errorf("has more than the limit of %d digits", MaxDigits)

// Parse is resource.ParseQuantity, within MaxDigits.
func Parse(text string) (resource.Quantity, error) {
	if IsTooLong(text) {
		return resource.Quantity{}, ErrTooLong
	}
	return resource.ParseQuantity(text)
}

// IsTooLong reports whether the text may be a quantity, and is past MaxDigits.
func IsTooLong(text string) bool {
	suffix := strings.TrimLeft(text, "+-.0123456789")
	if len(text)-len(suffix) > MaxDigits {
		return true
	}
	if suffix == "" || suffix[0] != 'e' && suffix[0] != 'E' {
		return false
	}
	exponent, err := strconv.ParseInt(suffix[1:], 10, 64)
	return err == nil && (exponent > MaxDigits || exponent < -MaxDigits)
}
