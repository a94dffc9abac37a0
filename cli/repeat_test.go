package cli_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestRepeatingEitherIDIsEnough(t *testing.T) {
	t.Parallel()
	s := serve(t, "--data", t.TempDir(), example(t, "order"))
	place := func(order, messageID, key string) response {
		request := strings.ReplaceAll(readFile(t, example(t, "order", "request.xml")), "A-1001", order)
		if messageID != "" {
			request = strings.Replace(request, "<soap:Body>",
				`<soap:Header><MessageID xmlns="http://www.w3.org/2005/08/addressing">`+messageID+`</MessageID></soap:Header><soap:Body>`, 1)
		}
		return s.post("/orders", request, "Idempotency-Key", key)
	}
	repeat := func() {
		t.Helper()
		for _, ids := range [][2]string{{"urn:m", "k"}, {"", "k"}, {"urn:m", ""}, {"urn:m2", "k"}, {"urn:m", "k2"}, {"k", "urn:m"}, {"urn:m3", "urn:m"}} {
			place("one", ids[0], ids[1]).want(t, http.StatusOK, "awaiting payment")
			place("other", ids[0], ids[1]).want(t, http.StatusInternalServerError, "already used for a different message")
		}
		wantTexts(t, s.operate("instances", "list", "--process", "Order", "--json"), `"total":1`)
	}
	repeat()

	// Whoever lost the answer must get it, though the process now starts no instances.
	s.operate("retire", "Order")
	repeat()
	place("new", "urn:m4", "k4").want(t, http.StatusInternalServerError, "retired")
	s.stop()
}
