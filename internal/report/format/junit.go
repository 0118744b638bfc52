package format

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/knvet/knvet/internal/diag"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitFailure `xml:"failure"`
	Error   *junitFailure `xml:"error"`
	Skipped *struct{}     `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit gives a suite a file and a case a finding. A case fails if its finding fails the run.
func writeJUnit(w *bufio.Writer, result *diag.Result, _ Options) error {
	report := junitReport{junitCounts: junitCounts{Name: "knvet"}}
	names, pathOf := map[[2]string]int{}, repositoryPaths()
	for _, f := range result.Findings {
		c := junitCase{
			Name:  Sanitize(strings.TrimSpace(string(f.Rule) + " " + subject(f))),
			Class: cmp.Or(Sanitize(f.File), "knvet"), Line: f.Line,
			Output: strings.Join(append([]string{headline(f)}, details(f)...), "\n"),
		}
		if f.File != "" {
			c.File = Sanitize(pathOf(f.File))
		}
		// Viewers keep only one of the cases that share a name.
		name := [2]string{c.Class, c.Name}
		if names[name]++; names[name] > 1 {
			c.Name += fmt.Sprintf(" (%d)", names[name])
		}
		if f.Fails {
			c.Failure, c.Output = &junitFailure{Message: Sanitize(f.Message), Type: Label(f), Text: c.Output}, ""
		}
		report.add(c)
	}
	if len(result.Findings) == 0 {
		// Several CI systems take a report without a test for a failure.
		report.add(junitCase{Name: noFindings(result.Summary), Class: "knvet"})
	}
	for _, caveat := range caveats(result.Summary) {
		report.add(junitCase{Name: caveat, Class: "knvet", Skipped: &struct{}{}})
	}
	return report.write(w)
}

func writeJUnitFailure(w *bufio.Writer, message string, _ Options) error {
	report := junitReport{junitCounts: junitCounts{Name: "knvet"}}
	report.add(junitCase{Name: "could not run", Class: "knvet", Error: &junitFailure{Message: message, Type: "exit status 2", Text: message}})
	return report.write(w)
}

func (r *junitReport) write(w *bufio.Writer) error {
	text, err := xml.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func (r *junitReport) add(c junitCase) {
	if len(r.Suites) == 0 || r.Suites[len(r.Suites)-1].Name != c.Class {
		r.Suites = append(r.Suites, &junitSuite{junitCounts: junitCounts{Name: c.Class}})
	}
	suite := r.Suites[len(r.Suites)-1]
	suite.Cases = append(suite.Cases, c)
	for _, counts := range []*junitCounts{&r.junitCounts, &suite.junitCounts} {
		counts.Tests++
		if c.Failure != nil {
			counts.Failures++
		}
		if c.Error != nil {
			counts.Errors++
		}
	}
}
