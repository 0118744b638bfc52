package variable

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/kyverno/go-jmespath"

	"github.com/knvet/knvet/internal/check/admission/kyverno/pattern"
	"github.com/knvet/knvet/internal/read/tree"
	"github.com/knvet/knvet/internal/support/budget"
)

const unknownTime = "the time of the request"

// unknownResults holds the functions whose result knvet cannot give.
var unknownResults = map[string]string{
	"time_now":        unknownTime,
	"time_now_utc":    unknownTime,
	"random":          "a random value",
	"is_external_url": "what a host's name resolves to",
	"x509_decode":     "x509_decode, which knvet does not evaluate",
}

// readsOnlyTop holds the functions that do not look into the items of their arguments, which may then be unknown.
var readsOnlyTop = map[string]bool{
	"items": true, "keys": true, "length": true, "lookup": true, "map": true, "merge": true, "not_null": true,
	"reverse": true, "to_array": true, "type": true, "values": true,
}

var costs = budget.Costs{}.
	Set(budget.Copies(1, 0), "join").
	Set(budget.Copies(0, 2), "replace", "replace_all").
	Set(budget.Compares(0, 1), "regex_match", "pattern_match", "trim").
	Set(budget.Parses, "parse_json", "parse_yaml", "split").
	Set(replacesMatches, "regex_replace_all", "regex_replace_all_literal")

// replacesMatches allows for a replacement that repeats its match many times.
func replacesMatches(args budget.Arguments) float64 {
	return budget.Compares(0, 1)(args) + budget.Copies(1, 2)(args)
}

// functions are those that Kyverno adds to JMESPath.
var functions = []jmespath.FunctionEntry{
	binary("compare", func(a, b string) (any, error) { return float64(strings.Compare(a, b)), nil }),
	binary("equal_fold", func(a, b string) (any, error) { return strings.EqualFold(a, b), nil }),
	unary("to_upper", func(s string) (any, error) { return strings.ToUpper(s), nil }),
	unary("to_lower", func(s string) (any, error) { return strings.ToLower(s), nil }),
	binary("trim", func(s, cutset string) (any, error) { return strings.Trim(s, cutset), nil }),
	binary("trim_prefix", func(s, prefix string) (any, error) { return strings.TrimPrefix(s, prefix), nil }),
	binary("truncate", truncate),
	binary("split", split),
	ternary("replace_all", func(s, from, to string) (any, error) { return strings.ReplaceAll(s, from, to), nil }),
	function("replace", replace, typeOf[string](), typeOf[string](), typeOf[string](), typeOf[float64]()),
	ternary("regex_replace_all", replaceMatches((*regexp.Regexp).ReplaceAllString)),
	ternary("regex_replace_all_literal", replaceMatches((*regexp.Regexp).ReplaceAllLiteralString)),
	binary("regex_match", matchText(regexp.MatchString)),
	binary("pattern_match", matchText(func(p, s string) (bool, error) { return pattern.Wildcard(p, s), nil })),
	binary("label_match", labelMatch),
	unary("to_boolean", toBoolean),
	unary("path_canonicalize", func(s string) (any, error) { return path.Join(s), nil }),
	binary("semver_compare", semverCompare),
	unary("image_normalize", normalizeImage),

	unary("base64_encode", func(s string) (any, error) { return base64.StdEncoding.EncodeToString([]byte(s)), nil }),
	unary("base64_decode", decodeBase64),
	unary("sha256", func(s string) (any, error) { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))), nil }),
	unary("sha1", func(s string) (any, error) { return fmt.Sprintf("%x", sha1.Sum([]byte(s))), nil }),
	unary("md5", func(s string) (any, error) { return fmt.Sprintf("%x", md5.Sum([]byte(s))), nil }),
	unary("parse_json", ParseJSON),
	unary("parse_yaml", ParseYAML),

	binary("lookup", lookup),
	ternary("items", items),
	binary("object_from_lists", objectFromLists),

	binary("add", arithmetic(add)),
	binary("subtract", arithmetic(subtract)),
	binary("multiply", arithmetic(multiply)),
	binary("divide", arithmetic(divide)),
	binary("modulo", arithmetic(modulo)),
	unary("sum", sum),
	binary("round", round),

	ternary("time_since", timeSince),
	binary("time_parse", timeParse),
	binary("time_add", timeAdd),
	binary("time_truncate", timeTruncate),
	onTimes("time_utc", 1, timeUTC),
	onTimes("time_to_cron", 1, timeToCron),
	onTimes("time_diff", 2, timeDiff),
	onTimes("time_before", 2, timeBefore),
	onTimes("time_after", 2, timeAfter),
	onTimes("time_between", 3, timeBetween),
}

func function(name string, handler jmespath.JpFunction, types ...jmespath.JpType) jmespath.FunctionEntry {
	entry := jmespath.FunctionEntry{Name: name, Handler: handler}
	for _, t := range types {
		entry.Arguments = append(entry.Arguments, jmespath.ArgSpec{Types: []jmespath.JpType{t}})
	}
	return entry
}

// typeOf returns the JMESPath type of a Go type, which the library checks before a call.
func typeOf[T any]() jmespath.JpType {
	switch any(*new(T)).(type) {
	case string:
		return jmespath.JpString
	case float64:
		return jmespath.JpNumber
	case []any:
		return jmespath.JpArray
	case map[string]any:
		return jmespath.JpObject
	}
	return jmespath.JpAny
}

// as gives the zero value for null.
func as[T any](arg any) T {
	value, _ := arg.(T)
	return value
}

func unary[A any](name string, f func(A) (any, error)) jmespath.FunctionEntry {
	return function(name, func(args []any) (any, error) { return f(as[A](args[0])) }, typeOf[A]())
}

func binary[A, B any](name string, f func(A, B) (any, error)) jmespath.FunctionEntry {
	handler := func(args []any) (any, error) { return f(as[A](args[0]), as[B](args[1])) }
	return function(name, handler, typeOf[A](), typeOf[B]())
}

func ternary[A, B, C any](name string, f func(A, B, C) (any, error)) jmespath.FunctionEntry {
	handler := func(args []any) (any, error) { return f(as[A](args[0]), as[B](args[1]), as[C](args[2])) }
	return function(name, handler, typeOf[A](), typeOf[B](), typeOf[C]())
}

var errNotScalar = errors.New("an argument is neither a string nor a number")

func truncate(text string, length float64) (any, error) {
	runes := []rune(text)
	return string(runes[:int(min(max(length, 0), float64(len(runes))))]), nil
}

func split(text, separator string) (any, error) {
	parts := []any{}
	for part := range strings.SplitSeq(text, separator) {
		parts = append(parts, part)
	}
	return parts, nil
}

func replace(args []any) (any, error) {
	return strings.Replace(args[0].(string), args[1].(string), args[2].(string), int(args[3].(float64))), nil
}

func replaceMatches(replaceAll func(*regexp.Regexp, string, string) string) func(string, any, any) (any, error) {
	return func(expression string, source, replacement any) (any, error) {
		text, isText := pattern.Text(source)
		with, withIsText := pattern.Text(replacement)
		if !isText || !withIsText {
			return nil, errNotScalar
		}
		compiled, err := regexp.Compile(expression)
		if err != nil {
			return nil, err
		}
		return replaceAll(compiled, text, with), nil
	}
}

func matchText(matches func(expression, text string) (bool, error)) func(string, any) (any, error) {
	return func(expression string, value any) (any, error) {
		text, isText := pattern.Text(value)
		if !isText {
			return nil, errNotScalar
		}
		return matches(expression, text)
	}
}

func labelMatch(wanted, labels map[string]any) (any, error) {
	for key, value := range wanted {
		if actual, found := labels[key]; !found || !reflect.DeepEqual(actual, value) {
			return false, nil
		}
	}
	return true, nil
}

func toBoolean(text string) (any, error) {
	if lower := strings.ToLower(text); lower == "true" || lower == "false" {
		return strconv.ParseBool(lower)
	}
	return nil, errors.New("to_boolean takes only true and false")
}

func semverCompare(version, versionRange string) (any, error) {
	// Kyverno takes what is no version for 0.0.0.
	parsed, _ := semver.Parse(version)
	contains, err := semver.ParseRange(versionRange)
	if err != nil {
		return nil, err
	}
	return contains(parsed), nil
}

func decodeBase64(text string) (any, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	return string(data), err
}

// ParseJSON returns the value of a JSON text.
func ParseJSON(text string) (any, error) {
	var value any
	err := json.Unmarshal([]byte(text), &value)
	return value, err
}

// ParseYAML returns the value of a YAML text.
func ParseYAML(text string) (any, error) {
	root, _, err := tree.Parse([]byte(text), tree.YAML11)
	if err != nil {
		return nil, err
	}
	return FromContent(root.Plain()), nil
}

func lookup(collection, key any) (any, error) {
	fields, isMap := collection.(map[string]any)
	list, isList := collection.([]any)
	name, isName := key.(string)
	index, isNumber := key.(float64)
	switch {
	case isMap && isName:
		return fields[name], nil
	case !isList || !isNumber || index != math.Trunc(index):
		return nil, errors.New("lookup takes a map and a key, or a list and an index")
	case index < 0 || index >= float64(len(list)):
		return nil, nil
	}
	return list[int(index)], nil
}

func items(collection any, keyName, valueName string) (any, error) {
	entries := []any{}
	switch collection := collection.(type) {
	case map[string]any:
		for _, key := range sortedKeys(collection) {
			entries = append(entries, map[string]any{keyName: key, valueName: collection[key]})
		}
	case []any:
		for i, item := range collection {
			entries = append(entries, map[string]any{keyName: float64(i), valueName: item})
		}
	default:
		return nil, errors.New("items takes a map or a list")
	}
	return entries, nil
}

func objectFromLists(keys, values []any) (any, error) {
	object := map[string]any{}
	for i, key := range keys {
		name, isText := pattern.Text(key)
		if !isText {
			return nil, errNotScalar
		}
		object[name] = nil
		if i < len(values) {
			object[name] = values[i]
		}
	}
	return object, nil
}
