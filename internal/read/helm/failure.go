package helm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/knvet/knvet/internal/diag"
	"github.com/knvet/knvet/internal/read/manifest"
	"github.com/knvet/knvet/internal/read/secret"
	"github.com/knvet/knvet/internal/read/tree"
)

// The forms of helm's errors, in versions 3 and 4.
var (
	// refusal is a template's own call of required or fail.
	refusal     = regexp.MustCompile(`(?s)^execution error at \(([^()]+?):(\d+)(?::\d+)?\): (.*)`)
	parseError  = regexp.MustCompile(`(?s)^parse error (?:at|in) \(([^()]+?)(?::(\d+))?\): (.*)`)
	callFrame   = regexp.MustCompile(`(\S+/templates/\S+?):(\d+):\d+:?\s+executing "[^"]*" at <(?s:(.*?))>:\s+`)
	invalidYAML = regexp.MustCompile(`(?s)^YAML parse error on (\S+): (.*)`)
	schemaError = regexp.MustCompile(`(?m)^(\S+):\n\s*- (?:at '([^']*)'|(\S+)): (.*)`)
	// quotedValue is where the error of a template's call has the value that it was given.
	quotedValue = regexp.MustCompile(`(?s)(iterate over ).*|"(?:[^"\\]|\\.)*"`)
	// wrongHeader is a field that Helm decodes before it sends an object, with a value of another type.
	wrongHeader = regexp.MustCompile(`cannot unmarshal \w+ into Go struct field \w*\.(apiVersion|kind|metadata(?:\.\w+)?)`)
	// inSubchart starts an error in a subchart, which is staged under its index.
	inSubchart  = regexp.MustCompile(`^error unpacking (?:subchart )?(\d+) in [^:]*: `)
	metadataKey = regexp.MustCompile(`chart\.metadata\.(\w+)|requires (kubeVersion)|library (charts)`)
)

const nameValues = "name a values file for it in the values setting"

// explain turns a failed run of helm template into a failure at the line to edit, or into an unchecked render.
func (j *job) explain(r result) error {
	message := withoutValues(r.message, slices.DeleteFunc(slices.Clone(j.layers), func(l layer) bool { return !l.secret }))
	isSchema := strings.HasPrefix(message, "values don't meet the specifications")
	needsValue := refusal.MatchString(message) || isSchema && missingValue.MatchString(message)
	switch {
	case j.Known.onlyDefaults() && (needsValue || j.failsOnPlaceholder(message)):
		return errNeedsValues
	case j.Known.onlyDefaults() && j.chart.metadata.Get("type").Str() == "library":
		return unchecked("it is a library chart", "check a chart that uses it")
	case j.Known == SomeValues && (needsValue || isSchema || callFrame.MatchString(message)):
		return unchecked("the chart needs values that only the cluster has", "give the release a default for each value that the chart requires")
	case strings.Contains(message, "requires kubeVersion") && j.cluster.Version == nil && j.KubeVersion == "":
		return unchecked("the chart does not support the newest Kubernetes, which is assumed", "set kubernetes-version")
	case strings.HasPrefix(message, "cannot load "+valuesName) && j.chart.file(valuesName).UTF16:
		return failAt(manifest.Site{Doc: whole(j.chart.file(valuesName))}, "the file is saved as UTF-16, which Helm cannot decode", "save it as UTF-8")
	case isSchema:
		return j.explainSchema(message)
	case invalidYAML.MatchString(message):
		return j.explainYAML(invalidYAML.FindStringSubmatch(message), r.output)
	}
	if match := parseError.FindStringSubmatch(message); match != nil {
		return failAt(j.siteIn(j.templateNamed(match[1]), number(match[2])), "the template does not parse: "+oneLine(match[3]), "correct the template here")
	}
	if match := refusal.FindStringSubmatch(message); match != nil {
		return j.explainRefusal(j.templateNamed(match[1]), number(match[2]), oneLine(match[3]))
	}
	if frames := callFrame.FindAllStringSubmatchIndex(message, -1); frames != nil {
		last := frames[len(frames)-1]
		t := j.templateNamed(message[last[2]:last[3]])
		if usesLookup(t) {
			return errNeedsCluster
		}
		cause := message[last[1]:]
		if slices.ContainsFunc(frames, func(frame []int) bool { return secret.IsDeclaredIn(j.templateNamed(message[frame[2]:frame[3]]).text) }) {
			cause = quotedValue.ReplaceAllString(cause, "${1}"+secret.Hidden)
		}
		return failAt(j.siteIn(t, number(message[last[4]:last[5]])),
			"the template fails at "+oneLine(message[last[6]:last[7]])+": "+oneLine(cause), "correct the template here, or give it the value that it reads")
	}
	c := j.chart
	for match := inSubchart.FindStringSubmatch(message); match != nil; match = inSubchart.FindStringSubmatch(message) {
		if i := int(number(match[1])); i < len(c.subcharts) {
			c = c.subcharts[i]
		}
		message = message[len(match[0]):]
	}
	return failAt(j.metadataSite(c, message), oneLine(message), "correct that; helm template prints the whole error")
}

var (
	missingValue    = regexp.MustCompile(`missing propert|is required|minLength: got 0|length must be greater than or equal to 1|got null|given: null`)
	lookupCall      = regexp.MustCompile(`\blookup\s+["$(.]`)
	errNeedsValues  = unchecked("the chart does not render with its own values alone", nameValues)
	errNeedsCluster = unchecked("the chart looks objects up in the cluster", "give the release values that make the lookup needless")
)

func usesLookup(t template) bool { return lookupCall.Match(t.text) }

func (j *job) explainRefusal(t template, line int32, words string) error {
	if usesLookup(t) {
		return errNeedsCluster
	}
	if secret.IsDeclaredIn(t.text) {
		words = withoutValues(words, j.allLayers())
	}
	site := j.siteIn(t, line)
	// The chart is as its author meant it, and the release is what to mend.
	if t.file != nil && j.Declared.Object != nil {
		site = j.Declared.site()
		site.Note = "the check is at " + t.file.Path + ":" + strconv.Itoa(int(line))
	}
	return failAt(site, "the chart refuses its values: "+words, "give the release the values that the chart asks for")
}

var unknownProperty = regexp.MustCompile(`(?i)additional propert(?:y|ies) '?([^\s',]+)`)

// explainSchema points at the first value that values.schema.json refuses.
func (j *job) explainSchema(message string) error {
	site, help := j.declaredSite(), "make the values fit the chart's "+schemaName
	match := schemaError.FindStringSubmatch(message)
	if match == nil {
		return failAt(site, oneLine(message), help)
	}
	keys := strings.FieldsFunc(match[2], func(r rune) bool { return r == '/' })
	if match[3] != "" && match[3] != "(root)" {
		keys = strings.Split(match[3], ".")
	}
	if match[1] != j.chart.name() {
		keys = slices.Insert(keys, 0, match[1])
	}
	if unknown := unknownProperty.FindStringSubmatch(match[4]); unknown != nil {
		keys = append(keys, unknown[1])
	}
	if len(keys) == 0 {
		return failAt(site, "the chart's schema refuses the values: "+match[4], help)
	}
	for _, l := range j.allLayers() {
		if node, path := l.find(keys); node != nil && l.site != nil {
			// The value may be meant for a Secret.
			site, match[4] = l.site(node, path), strings.Replace(match[4], "'"+node.Text+"'", "the value", 1)
			break
		}
	}
	return failAt(site, "the chart's schema refuses "+strings.Join(keys, ".")+": "+match[4], help)
}

// find follows keys and indexes from the top of the values. It returns the node, and its path from the layer's root.
func (l layer) find(keys []string) (node *tree.Node, path diag.Path) {
	node = l.root
	for i, key := range keys {
		index, err := strconv.Atoi(key)
		switch {
		case i < len(l.prefix):
			if step := l.prefix[i]; step.Key != key && (!step.InList || err != nil || step.Index != index) {
				return nil, nil
			}
		case node.Kind() == tree.List && err == nil:
			path = path.Index(index)
		default:
			path = path.Key(key)
		}
		node = l.root.At(path)
	}
	return node, path
}

// metadataSite returns the line of Chart.yaml that a message is about, or else the release's declaration.
func (j *job) metadataSite(c *chart, message string) manifest.Site {
	match := metadataKey.FindStringSubmatch(message)
	if match == nil || c.dir == "" {
		return j.declaredSite()
	}
	key := match[1] + match[2]
	if match[3] != "" {
		key = "type"
	}
	return manifest.Site{Doc: whole(c.file(MetadataName)), At: c.metadata.Get(key).Position()}
}

// withoutValues takes the values of some layers out of a message.
func withoutValues(message string, layers []layer) string {
	for _, l := range layers {
		walk(l.root, nil, func(node *tree.Node, _ diag.Path) {
			if len(node.Text) >= minDistinctive && node.Kind() != tree.Bool {
				message = strings.ReplaceAll(message, node.Text, "…")
			}
		})
	}
	return message
}

// maxMessage is the most bytes that are shown of what helm or a chart says.
const maxMessage = 300

func oneLine(text string) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > maxMessage {
		return strings.ToValidUTF8(text[:maxMessage], "") + "…"
	}
	return text
}

func number(digits string) int32 {
	line, _ := strconv.ParseInt(digits, 10, 32)
	return int32(line)
}
