package value_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tutti/tutti/value"
)

func outcome[T any](v T, err error) string {
	if err != nil {
		return "error"
	}
	return fmt.Sprint(v)
}

func TestSimpleValuesFollowXMLSchema(t *testing.T) {
	for i, c := range []struct{ got, want string }{
		{outcome(value.ParseInt[int8](" +007\n")), "7"},
		{outcome(value.ParseInt[int8]("128")), "error"},
		{outcome(value.ParseInt[uint8]("-1")), "error"},
		{outcome(value.ParseInt[uint8]("-0")), "0"},
		{outcome(value.ParseInt[int64]("9223372036854775808")), "error"},
		{outcome(value.ParseInt[uint64]("+18446744073709551615")), "18446744073709551615"},
		{outcome(value.ParseInt[int32]("1_0")), "error"},
		{outcome(value.ParseBool(" 1")), "true"},
		{outcome(value.ParseBool("True")), "error"},
		{outcome(value.ParseFloat[float64]("-INF")), "-Inf"},
		{outcome(value.ParseFloat[float64]("0x10")), "error"},
		{outcome(value.ParseFloat[float32]("1e40")), "+Inf"},
		{outcome(value.ParseDecimal("-.50")), "-.50"},
		{outcome(value.ParseDecimal("1e3")), "error"},
		{outcome(value.ParseDecimal("1.2.3")), "error"},
		{outcome(value.ParseTime("2030-01-02T03:04:05")), "2030-01-02 03:04:05 +0000 UTC"},
		{outcome(value.ParseTime("2030-01-02T24:00:00Z")), "2030-01-03 00:00:00 +0000 UTC"},
		{outcome(value.ParseTime("2030-01-02")), "error"},
		{outcome(value.ParseBase64("AP\n8=")), "[0 255]"},
		{value.FormatFloat(1e21), "1000000000000000000000"},
		{value.FormatFloat(float32(0.1)), "0.1"},
		{value.FormatFloat(math.NaN()), "NaN"},
	} {
		if c.got != c.want {
			t.Errorf("case %d: got %s; want %s", i, c.got, c.want)
		}
	}
}

func TestAnyGoStringIsWrittenAsWellFormedXML(t *testing.T) {
	e := value.Build(value.Name{Local: "a"}, func(b *value.Builder) {
		b.Attr(value.Name{Local: "b"}, "\x00\"")
		b.Text("\x01]]>\xff")
	})
	if back, err := value.Parse([]byte(e.String())); err != nil || back.Text() != "\uFFFD]]>\uFFFD" {
		t.Errorf("wrote %q: %v", e.String(), err)
	}
}
