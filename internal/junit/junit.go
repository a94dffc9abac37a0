// Package junit writes test results in the XML that CI servers read.
package junit

import (
	"encoding/xml"
	"io"
	"strconv"
	"time"
)

// Suite is a named list of cases.
type Suite struct {
	Name  string
	Took  time.Duration
	Cases []Case
}

// Case is one result.
type Case struct {
	Name string
	Took time.Duration
	// Failure is "" if the case passed. Detail says more, either way.
	Failure, Detail string
}

type totals struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
}

type document struct {
	XMLName xml.Name `xml:"testsuites"`
	totals
	Suites []suite `xml:"testsuite"`
}

type suite struct {
	Name string `xml:"name,attr"`
	totals
	Errors int        `xml:"errors,attr"`
	Time   string     `xml:"time,attr"`
	Cases  []testCase `xml:"testcase"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Time    string   `xml:"time,attr"`
	Failure *failure `xml:"failure"`
	Output  string   `xml:"system-out,omitempty"`
}

type failure struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// Write writes suites as one document.
func Write(w io.Writer, suites ...Suite) error {
	var d document
	for _, s := range suites {
		out := suite{Name: s.Name, totals: totals{Tests: len(s.Cases)}, Time: seconds(s.Took)}
		for _, c := range s.Cases {
			tc := testCase{Name: c.Name, Class: s.Name, Time: seconds(c.Took)}
			if c.Failure != "" {
				tc.Failure = &failure{c.Failure, c.Detail}
				out.Failures++
			} else {
				tc.Output = c.Detail
			}
			out.Cases = append(out.Cases, tc)
		}
		d.Tests, d.Failures, d.Suites = d.Tests+out.Tests, d.Failures+out.Failures, append(d.Suites, out)
	}
	text, err := xml.MarshalIndent(d, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 3, 64) }
