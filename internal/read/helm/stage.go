package helm

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// stagedName is the chart's directory as helm sees it.
const stagedName = "chart"

// stage writes the chart out for helm. The files may not be on disk, and its dependencies are not.
func (j *job) stage(dir string) (err error) {
	top := *j.chart
	top.files = maps.Clone(top.files)
	if len(j.Defaults) > 0 {
		if top.files[valuesName], err = json.Marshal(merged(j.defaults)); err != nil {
			return err
		}
	}
	if j.BuildMetadata != "" {
		metadata := top.metadata.Object()
		version, _, _ := strings.Cut(scalar(top.metadata.Get("version")), "+")
		metadata["version"], metadata["appVersion"] = version+"+"+j.BuildMetadata, scalar(top.metadata.Get("appVersion"))
		if top.files[MetadataName], err = json.Marshal(metadata); err != nil {
			return err
		}
	}
	return j.write(&top, filepath.Join(dir, stagedName))
}

func (j *job) write(c *chart, dir string) error {
	for name, data := range c.files {
		if name == ignoreName || name == schemaName && !j.mayValidate(data) {
			continue
		}
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return err
		}
	}
	for i, subchart := range c.subcharts {
		if err := j.write(subchart, filepath.Join(dir, subchartsDir, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	return nil
}

var standardDraft = regexp.MustCompile(`^https?://json-schema\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?$`)

// mayValidate reports whether helm may read a values schema. It would fetch whatever that refers to.
func (j *job) mayValidate(schema []byte) bool {
	var root any
	return !j.SkipSchema && (json.Unmarshal(schema, &root) != nil || !j.refersOutside(root))
}

func (j *job) refersOutside(schema any) bool {
	switch schema := schema.(type) {
	case []any:
		for _, item := range schema {
			if j.refersOutside(item) {
				return true
			}
		}
	case map[string]any:
		for key, value := range schema {
			target, isText := value.(string)
			refers := isText && (key == "$schema" && !standardDraft.MatchString(target) || key == "$ref" || key == "$dynamicRef" || key == "$recursiveRef")
			if refers && !strings.HasPrefix(target, "#") && (!j.env.Allow.Remote || !strings.HasPrefix(target, "http")) || j.refersOutside(value) {
				return true
			}
		}
	}
	return false
}
