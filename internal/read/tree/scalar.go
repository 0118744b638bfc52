package tree

import (
	"math"
	"strconv"
	"strings"
)

// booleans are YAML 1.1's, which include those of 1.2.
var booleans = map[string]bool{
	"true": true, "True": true, "TRUE": true, "false": false, "False": false, "FALSE": false,
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// IsBooleanWord reports whether YAML 1.1 reads the bare text as a boolean.
func IsBooleanWord(text string) bool {
	if len(text) > len("false") {
		return false
	}
	_, found := booleans[text]
	return found
}

func withoutSeparators(number string) string { return strings.ReplaceAll(number, "_", "") }

// parseNumber gives NaN for .inf and .nan, which JSON cannot carry.
func parseNumber(text string) float64 {
	text = withoutSeparators(text)
	if value, err := strconv.ParseInt(text, 0, 64); err == nil {
		return float64(value)
	}
	if value, err := strconv.ParseUint(text, 0, 64); err == nil {
		return float64(value)
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value
	}
	return math.NaN()
}

// numberKind follows the trip through JSON, where 1.0 is written as 1.
func numberKind(text string) Kind {
	if _, err := strconv.ParseInt(withoutSeparators(text), 0, 64); err == nil {
		return Int
	}
	switch value := parseNumber(text); {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return Absent
	case value == math.Trunc(value) && math.Abs(value) < math.MaxInt64:
		return Int
	default:
		return Float
	}
}

// keyText is the string that a scalar key becomes in JSON.
func (n *Node) keyText() string {
	switch n.kind {
	case Bool:
		return strconv.FormatBool(n.Bool())
	case Int:
		return strconv.FormatInt(n.Int(), 10)
	case Float:
		return strconv.FormatFloat(n.Float(), 'g', -1, 32)
	default:
		return n.Text
	}
}
