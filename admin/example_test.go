package admin_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/admin"
)

// A real program takes its token from the environment or a file.
func ExampleWithToken() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, admin.WithToken("a secret"), tutti.WithProcesses(os.DirFS("../examples/loan")))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/api/v1/versions?process=LoanApproval", nil)
	r.Header.Set("Authorization", "Bearer a secret")
	engine.Handler().ServeHTTP(w, r)

	var versions struct {
		Items []struct{ Process, Status string }
	}
	err = json.NewDecoder(w.Body).Decode(&versions)
	fmt.Println(versions.Items, err)
	// Output: [{{urn:example:loan}LoanApproval current}] <nil>
}

func ExampleWithReadOnlyToken() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, admin.WithToken("a secret"), admin.WithReadOnlyToken("another secret"))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	for _, r := range []*http.Request{
		httptest.NewRequest(http.MethodGet, "/api/v1/instances", nil),
		httptest.NewRequest(http.MethodPost, "/api/v1/instances/suspend?status=running", nil),
	} {
		w := httptest.NewRecorder()
		r.Header.Set("Authorization", "Bearer another secret")
		engine.Handler().ServeHTTP(w, r)
		fmt.Println(r.Method, w.Code)
	}
	// Output:
	// GET 200
	// POST 403
}
