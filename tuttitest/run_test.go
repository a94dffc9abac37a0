package tuttitest_test

import (
	"testing"

	"github.com/tutti/tutti/tuttitest"
)

func TestScenariosCoverTheExamples(t *testing.T) {
	if c := tuttitest.Run(t, "../examples"); c.Percent() != 100 {
		t.Errorf("not all is covered:\n%s", c)
	}
}
