package gen

import (
	"maps"
	"slices"
	"testing"
)

func TestNamesOfConstants(t *testing.T) {
	for _, want := range []map[string]string{
		{"-1": "OpMinus1", "1": "Op1", "+1": "OpPlus1", "1.5": "Op1Point5", "15": "Op15", "1-5": "Op1Dash5", "1%": "Op1Percent"},
		{"A+": "OpAPlus", "A-": "OpAMinus", "A": "OpA", "C#": "OpCHash", "UTC -1": "OpUtcMinus1"},
		{"<": "OpLess", "<=": "OpLessEqual", "!=": "OpNotEqual", "": "OpEmpty", " ": "OpSpace", "→": "OpU2192"},
		{"dark-red": "OpDarkRed", "SHIP_TO": "OpShipTo", "http://a/b": "OpHTTPAB", "Other (say)": "OpOtherSay"},
		{"a-b": "OpADashB", "a_b": "OpAUnderscoreB", "aB": "OpAB"},
		{"NEW": "OpNewUpper", "new": "OpNewLower", "Old": "OpOld", "OLD": "OpOldUpper"},
		{"less": "OpLess", "<": "OpLessValue", "empty": "OpEmpty", "": "OpEmptyValue"},
		{"code": "OpCodeValue"},
	} {
		values := slices.Sorted(maps.Keys(want))
		for range 2 {
			if got := nameConstants(names{"Op": true, "OpCode": true}, "Op", values); !maps.Equal(got, want) {
				t.Errorf("%q:\n got %v\nwant %v", values, got, want)
			}
			slices.Reverse(values)
		}
	}
}
