package admin_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/xml/tree"
)

// FuzzParameters gives a text to everything that the API parses. None may be the
// engine's error, and what a process's variable takes must be fit to be sent as XML.
func FuzzParameters(f *testing.F) {
	for _, seed := range []string{"7", "{urn:job}number:7", "{", "1.1", "1-0:1", "0~0~", "running,", "a\x00b", "\uffff", "<owner><name/></owner>", "<message><body/></message>"} {
		f.Add(seed)
	}
	handler := newRig(f, "memory", "").handler
	var job, chore string
	f.Fuzz(func(t *testing.T, text string) {
		r := &rig{TB: t, handler: handler}
		if job == "" {
			job, chore = "/instances/"+languages[0].begin(r, 7), "/instances/"+languages[1].begin(r, 0)
		}
		try := func(request, body string) bool {
			out := r.serve(t.Context(), strings.Replace(request, " ", " /api/v1", 1), body, "Authorization", "Bearer "+token, "Content-Type", "application/json")
			if out.Code >= 500 {
				t.Fatalf("%s: %d %s", request, out.Code, out.Body)
			}
			return out.Code < 300
		}
		for _, request := range []string{
			"GET /instances?property=", "GET /instances?status=", "GET /instances?cursor=", "GET /failures?cursor=", "GET /undelivered?cursor=",
			"GET " + job + "/events?cursor=", "GET " + job + "/events?order=newest&cursor=", "GET /events?follow=false&from=", "POST /failures/fault?all=true&fault=",
		} {
			try(request+url.QueryEscape(text), "")
		}
		for _, v := range [][3]string{{job, "n"}, {job, "card"}, {job, "go"}, {job, "go", "body"}, {chore, "n"}, {chore, "owner"}, {chore, "owner", "name"}} {
			body, err := json.Marshal(operator.Assignment{Value: text, Part: v[2]})
			check(t, err)
			if path := v[0] + "/variables/" + v[1]; try("PUT "+path, string(body)) && v[0] == job {
				got := ask[operator.Variable](r, "GET "+path)
				if got.Type == "String" || got.Type == "Number" {
					*got.Value = "<text>" + strings.NewReplacer("<", "", "&", "", "]", "").Replace(*got.Value) + "</text>"
				}
				_, err := tree.Parse(path, []byte(*got.Value), tree.Options{})
				check(t, err)
			}
		}
	})
}
