package config_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// The table in configuration.md is held to the defaults, and that in operations.md to it.
func TestOperationsHasEveryLimit(t *testing.T) {
	page := func(name string) string {
		text, err := os.ReadFile("../../docs/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	operations := page("operations.md")
	rows := regexp.MustCompile("(?m)^\\| `(limits\\.|retention\\.|partners\\.\\w*(timeout|retries|backoff))[^|]*\\|[^|]*\\|").FindAllString(page("configuration.md"), -1)
	if len(rows) == 0 {
		t.Fatal("configuration.md has no limits")
	}
	for _, row := range rows {
		if !strings.Contains(operations, row) {
			t.Errorf("operations.md has no row %s", row)
		}
	}
}
