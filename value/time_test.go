package value_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/tutti/tutti/value"
)

func TestTimeIsKeptOrRefused(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{text: "12020-01-01T00:00:00Z"},
		{text: "12020-02-29T01:02:03.5-05:30"},
		{text: "-0044-03-15T00:00:00Z"},
		{text: "-0001-12-31T23:00:00+01:00"},
		{"0001-01-01T00:00:00.25", "0001-01-01T00:00:00.25Z"},
		{"9999-12-31T24:00:00+02:00", "10000-01-01T00:00:00+02:00"},
		{"-0001-12-31T24:00:00Z", "0001-01-01T00:00:00Z"},
		{"2030-02-28T24:00:00", "2030-03-01T00:00:00Z"},
		{"-0004-02-29T00:00:00Z", "error"},
		{"-0001-02-28T24:00:00Z", "error"},
		{"2147483647-12-31T24:00:00Z", "error"},
		{"9999999999-01-01T00:00:00Z", "error"},
		{"0000-01-01T00:00:00Z", "error"},
	} {
		parsed, err := value.ParseTime(c.text)
		if got, want := outcome(value.FormatTime(parsed), err), cmp.Or(c.want, c.text); got != want {
			t.Errorf("%s: got %s; want %s", c.text, got, want)
		}
	}
}

func TestTimeInAnyZoneComesBack(t *testing.T) {
	for _, offset := range []int{-3600, 1172, 15 * 3600} {
		sent := time.Time{}.In(time.FixedZone("", offset))
		if got, err := value.ParseTime(value.FormatTime(sent)); err != nil || !got.Equal(sent) {
			t.Errorf("got %v, %v; want %v", got, err, sent)
		}
	}
}
