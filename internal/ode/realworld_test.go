package ode_test

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/testenv"
)

func TestExamplesOfODE(t *testing.T) {
	for name, c := range map[string]struct{ service, want string }{
		"HelloWorld2":  {"helloWorld", "helloResponse.*<TestPart[^>]*>Hello World<"},
		"DynPartner":   {"DynMainService", ">OK<"},
		"MagicSession": {"MSMainExecuteService", ">OK<"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := testenv.Shared(t, "real-world", "ode", name)
			request, err := os.ReadFile(filepath.Join(folder, "testRequest.soap"))
			check(t, err)
			s := setup{}.serve(t, folder)
			s.do(http.MethodPost, "/ode/processes/"+c.service, string(request)).ok(c.want)
			if calls := s.partner.called(); calls != nil {
				t.Errorf("calls left the engine: %s", calls)
			}
		})
	}
}

func TestRealProcessesDeployOrSayWhyNot(t *testing.T) {
	outcomes, refused := deploy.Options{}.Survey(deploy.Disk{}, testenv.Shared(t, "real-world")), 0
	for _, o := range outcomes {
		for _, f := range o.Findings.Errors() {
			if refused++; f.Code != "cannot-run" {
				t.Error(f)
			}
		}
	}
	if refused*10 > len(outcomes) {
		t.Errorf("%d of %d are refused", refused, len(outcomes))
	}
}

// An exchange is a request made from the sample of an operation, and its reply.
type exchange struct {
	// operation may begin with a piece of its service's path, and a slash.
	operation string
	// fields has pairs of an element's local name and its new content.
	fields []string
	want   string
	status int
}

func asks(operation, want string, fields ...string) exchange {
	return exchange{operation, fields, want, http.StatusOK}
}

func (x exchange) with(status int) exchange {
	x.status = status
	return x
}

func (x exchange) play(s *server) response {
	piece, operation := filepath.Split(x.operation)
	for _, url := range s.URLs() {
		path := "/" + strings.SplitN(url, "/", 4)[3]
		sample := s.do(http.MethodGet, strings.TrimSuffix(path, "/")+"/"+operation+"?sample=xml", "")
		if sample.status != http.StatusOK || !strings.Contains(path+"/", piece) {
			continue
		}
		for i := 0; i < len(x.fields); i += 2 {
			element := regexp.MustCompile(fmt.Sprintf(`(?s)<((?:\w+:)?%s)( [^>]*?)?(?:/>|>.*?</(?:\w+:)?%[1]s>)`, x.fields[i]))
			sample.body = element.ReplaceAllString(sample.body, "<$1$2>"+x.fields[i+1]+"</$1>")
		}
		return s.do(http.MethodPost, path, sample.body)
	}
	return response{s.t, http.StatusNotFound, "no service has " + x.operation}
}

// The replies are what the sources say. The rig stands for every outside host.
func TestRealProcessesRun(t *testing.T) {
	const fault = http.StatusInternalServerError
	hello := asks("hello", ">Hello World<", "TestPart", "Hello")
	for folders, exchanges := range map[string][]exchange{
		"AbstractHeaderSample":  {asks("process", ">Ann<", "name", "Ann")},
		"Alarm":                 {asks("process", ">10<", "input", "10"), asks("process", ">On alarm triggered<", "input", "1")},
		"AssignActivity":        {asks("Assign", ">Hello World7true3<", "TestPart", "Hello")},
		"AssignDate":            {asks("Task", ">OK<")},
		"CleanUpSample":         {asks("cleanUpSample", ">Hello World<", "TestPart", "Hello")},
		"CombineUrl":            {asks("combineUrl", ">http://example.com/a/c<", "base", "http://example.com/a/b", "relative", "c")},
		"ComposeUrl":            {asks("composeUrl", ">http://example.com/ann/<", "template", "http://example.com/{user}/{tag}", "name", "user", "value", "ann", "pairs", "")},
		"CorrelationUnique":     {asks("init", ""), asks("getAndIncrement", "value[^>]*>0<"), asks("get", "value[^>]*>1<"), asks("close", "")},
		"CreditRating":          {asks("getCreditRating", ">7<.*rating>2<", "SSN", "7")},
		"CustomerInfo":          {asks("getCustomerSSN", ">43235678SSN<")},
		"DynPartner":            {asks("execute", ">OK<")},
		"ExpandTemplate":        {asks("expandTemplate", ">http://example.com/ann/{tag}<", "template", "http://example.com/{user}/{tag}", "name", "user", "value", "ann", "pairs", "")},
		"FlexibleAssign":        {asks("operation1", "paramA[^>]*>x<", "paramA", "x")},
		"FlowLinks":             {asks("ExecuteWorkflow", "Body><")},
		"ForEach":               {asks("process", ">x123<", "input", "x")},
		"HelloWorld2":           {hello},
		"IfCondition":           {asks("hello", ">Worked<", "TestPart", "2"), asks("hello", ">Failed<", "TestPart", "1")},
		"IgnoreMissingFromData": {asks("process", ">Test passed.<")},
		"PickOneWay": {
			asks("dealDeck", ">red<", "Deck", "red"), asks("pickClub", "pickClubResponse.*>red<", "Deck", "red"),
			asks("pickDiamond", "", "Deck", "red").with(http.StatusAccepted), asks("pickHeart", "pickHeartResponse.*>red<", "Deck", "red"),
		},
		"ProcessProperties":          {asks("hello", ">Hello From BPS.<")},
		"PubSubInProc":               {hello},
		"RepeatUntil":                {asks("process", ">15<", "input", "5")},
		"SampleAsynchronousProcess":  {asks("process", ">Server says hi<", "input", "hi")},
		"SampleCompensationHandlers": {asks("process", "CompensationProcessResponse")},
		"SampleEventHandlers": {
			asks("createInstance", "", "id", "7", "input", "7").with(http.StatusAccepted),
			asks("eventGenerator", "out[^>]*>7<", "id", "7"), asks("completeInstance", "out[^>]*>7<", "id", "7"),
		},
		"SampleFaultHandler": {
			asks("FaultHandlingService/process", ">2<", "a", "1", "b", "5", "c", "3"),
			asks("FaultHandlingService/process", "Divide by zero!!!", "a", "1", "b", "5", "c", "0").with(fault),
		},
		"SoapHeaderBasedCorrelation": {asks("enroll", "out[^>]*>Ann<", "name", "Ann"), asks("enroll", "out[^>]*>Bo<", "name", "Bo")},
		"Split":                      {asks("split", "<chunk[^>]*>a</chunk><chunk[^>]*>b<", "TestPart", "a,b")},
		"ThrowCatchFaultHandling":    {asks("ExecuteWorkflow", "InputException2", "value", "1").with(fault)},
		"While":                      {asks("process", ">15<", "input", "5")},
		"XMLAttributeProcess":        {asks("initiate", `record1[^>]*>x<`, "input", "x")},
		"XslTransform":               {asks("helloXsl", ">HelloXsl World<", "TestPart", "<content>Hello</content>")},
		"helloHeaderSample":          {asks("process", "ReplyTo.*10.100.3.111.*Header>")},

		"RPCClientProcess RPCServiceProcess":                {asks("process", ">Hello World<", "input", "Hello")},
		"LoanProcess LoanService CreditRating CustomerInfo": {asks("laonRequest", ">DI Loan Service<.*selected>true<.*CreditRating[^>]*>2<")},
	} {
		t.Run(folders, func(t *testing.T) {
			root := t.TempDir()
			for name := range strings.FieldsSeq(folders) {
				check(t, os.CopyFS(filepath.Join(root, name), os.DirFS(testenv.Shared(t, "real-world", "wso2", name))))
			}
			testenv.Bubble(t, func(t *testing.T) {
				time.Sleep(time.Until(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC))) // One waits until 2008.
				s := setup{}.serve(t, root)
				for _, x := range exchanges {
					x.play(s).want(x.status, cmp.Or(x.want, "^"))
				}
				if calls := s.partner.called(); calls != nil {
					t.Errorf("calls left the engine: %s", calls)
				}
			})
		})
	}
}

func TestRealProcessOfOpenESB(t *testing.T) {
	s := setup{}.serve(t, testenv.Shared(t, "real-world", "openesb", "Chapter_10-PartA-ReservationBPEL"))
	s.partner.answer = func(call string) (int, string) {
		space := regexp.MustCompile(`<(?:\w+:)?processItinerary[^>]*xmlns[:\w]*="([^"]*)"`).FindStringSubmatch(call)
		return http.StatusOK, envelope(`<p:processItineraryResponse xmlns:p="` + append(space, "", "")[1] + `"><return>booked</return></p:processItineraryResponse>`)
	}
	asks("ProcessReservationOperation", "", "firstName", "Ann").play(s).ok("return[^>]*>booked<")
	s.call(1).ok("<firstName[^>]*>Ann<")
}
