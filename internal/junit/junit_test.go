package junit_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/junit"
)

func TestWrite(t *testing.T) {
	var got strings.Builder
	err := junit.Write(&got, junit.Suite{Name: "shop", Took: 1500 * time.Millisecond, Cases: []junit.Case{
		{Name: "p99<1s", Detail: "short of CPU"},
		{Name: "buys", Failure: `no "stock"`, Detail: "a\x00<b>"},
	}})
	want := `<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="2" failures="1">
  <testsuite name="shop" tests="2" failures="1" errors="0" time="1.500">
    <testcase name="p99&lt;1s" classname="shop" time="0.000">
      <system-out>short of CPU</system-out>
    </testcase>
    <testcase name="buys" classname="shop" time="0.000">
      <failure message="no &#34;stock&#34;">a` + "\uFFFD" + `&lt;b&gt;</failure>
    </testcase>
  </testsuite>
</testsuites>
`
	if err != nil || got.String() != want {
		t.Errorf("got %s (%v), want %s", &got, err, want)
	}
}
