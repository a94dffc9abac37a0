package tuttitest_test

import (
	"path/filepath"
	"testing"

	"github.com/tutti/tutti/tuttitest"
)

func TestScenariosCoverTheExamples(t *testing.T) {
	folders, _ := filepath.Glob("../examples/*")
	for _, folder := range folders {
		if files, _ := filepath.Glob(folder + "/*.test.yaml"); files == nil {
			t.Errorf("%s has no scenarios", folder)
		}
	}
	if c := tuttitest.Run(t, "../examples"); c.Percent() != 100 {
		t.Errorf("not all is covered:\n%s", c)
	}
}
