package cli_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
)

// copyExample copies an example to a folder whose name has a space and accents.
func copyExample(t *testing.T, name string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "mes procédés 100%")
	if err := os.CopyFS(dir, os.DirFS(example(t, name))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOrderSurvivesKill(t *testing.T) {
	t.Parallel()
	data, sources := t.TempDir(), copyExample(t, "order")
	request := func(name string) string { return readFile(t, example(t, "order", name+".xml")) }

	s := serve(t, "--data", data, sources)
	s.post("/orders", request("request")).want(t, http.StatusOK, "awaiting payment")
	s.kill()

	// The instance finishes on the version that it began with.
	order := filepath.Join(sources, "order.bpel")
	edited := strings.ReplaceAll(readFile(t, order), "'cancelled'", "'withdrawn'")
	if err := os.WriteFile(order, []byte(edited), 0o644); err != nil {
		t.Fatal(err)
	}
	s = serve(t, "--data", data, sources)
	s.post("/orders", request("track")).want(t, http.StatusOK, "awaiting payment")
	s.post("/orders", request("cancel")).want(t, http.StatusOK, ">cancelled<", "unbook 12 x hinge; release 12 x hinge")

	s.post("/orders", request("request")).want(t, http.StatusOK, "awaiting payment")
	s.post("/orders", request("cancel")).want(t, http.StatusOK, ">withdrawn<")
	s.post("/orders", strings.Replace(request("request"), "hinge", "unicorn", 1)).want(t, http.StatusOK, "sold out")
	s.stop()
}

func TestRestartWithoutAPartner(t *testing.T) {
	t.Parallel()
	for name, paths := range map[string][]string{
		"no path":         nil,
		"another process": {example(t, "loan")},
		"only the caller": {example(t, "order", "order.bpel")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data := t.TempDir()
			s := serve(t, "--data", data, example(t, "order"))
			s.post("/orders", readFile(t, example(t, "order", "request.xml"))).want(t, http.StatusOK, "awaiting payment")
			s.kill()

			s = serve(t, append(paths, "--data", data)...)
			s.post("/orders", readFile(t, example(t, "order", "cancel.xml"))).want(t, http.StatusOK, "release 12 x hinge")
			s.stop()
		})
	}
}

func TestShutdownReleasesCallers(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	bid := readFile(t, example(t, "auction", "bid.xml"))
	lot := strings.Replace(readFile(t, example(t, "auction", "request.xml")), "PT5S", "P1D", 1)

	s := serve(t, "--data", data, example(t, "auction"))
	seller := make(chan response)
	go func() { seller <- s.post("/auction", lot) }()
	s.post("/auction", bid).want(t, http.StatusOK, ">paddle-7<")
	s.stop()
	(<-seller).want(t, http.StatusServiceUnavailable, "shutting down")

	serve(t, "--data", data, example(t, "auction")).post("/auction", bid).want(t, http.StatusInternalServerError, "tooLow", ">120<")
}

func TestSecondEngineIsRefused(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	serve(t, "--data", data, example(t, "loan"))
	out, err := exec.Command("tutti", "serve", "--listen", "127.0.0.1:0", "--data", data, example(t, "loan")).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "another engine is using it") {
		t.Errorf("the second engine ended with %v: %s", err, out)
	}
}

func TestBadRequests(t *testing.T) {
	t.Parallel()
	s := serve(t, "--data", t.TempDir(), "--store", "memory", "--validate", "requests", example(t, "loan"), example(t, "order"))
	loan := readFile(t, example(t, "loan", "request.xml"))
	for _, c := range []struct {
		path, body string
		status     int
		cause      string
	}{
		{"/loan", "<unclosed", http.StatusInternalServerError, "request:1:"},
		{"/loan", envelope("<other/>"), http.StatusInternalServerError, "apply"},
		{"/loan", strings.Replace(loan, "5000", "lots", 1), http.StatusInternalServerError, "lots"},
		{"/lone", loan, http.StatusNotFound, "no process is served at"},
	} {
		s.post(c.path, c.body).want(t, c.status, "Client</faultcode>", c.cause)
	}
	s.post("/loan/", loan).want(t, http.StatusOK, ">true<")
	s.do(http.MethodGet, "/", "").want(t, http.StatusOK, s.url+"/loan\n", s.url+"/Assessor/lender\n")
}

func TestPublicURL(t *testing.T) {
	t.Parallel()
	s := serve(t, "--data", t.TempDir(), "--public-url", "https://bpel.example.com/v1/", example(t, "loan"))
	s.do(http.MethodGet, "/loan?wsdl", "").want(t, http.StatusOK, `"https://bpel.example.com/v1/loan"`)
	s.post("/loan", readFile(t, example(t, "loan", "request.xml"))).want(t, http.StatusOK, "low risk")
}

func TestZeepCallsAnExample(t *testing.T) {
	t.Parallel()
	const python = "/usr/bin/python3"
	if err := exec.Command(python, "-c", "import zeep").Run(); err != nil {
		testenv.Missing(t, err)
	}
	s := serve(t, "--data", t.TempDir(), example(t, "loan"))
	out, err := exec.Command(python, "-c", `
import sys, zeep
loans = zeep.Client(sys.argv[1]).service
for amount in 5000, 30000:
    d = loans.apply(name="Applicant", amount=amount, income=48000)
    print(d.approved, d.reason)
try:
    loans.apply(name="Applicant", amount=0, income=48000)
except zeep.exceptions.Fault as f:
    print(f.detail[0][0].text)
`, s.url+"/loan?wsdl").CombinedOutput()
	const want = "True a small loan at low risk\nFalse we lend up to 24000 on this income\nthe amount must be above zero\n"
	if err != nil || string(out) != want {
		t.Errorf("zeep ended with %v and printed:\n%s\nwant:\n%s", err, out, want)
	}
}
