package value_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/value"
)

// FuzzSimple holds each parser to the schema validator, which judges the same
// texts on their way in and out, and to its own formatter.
func FuzzSimple(f *testing.F) {
	for _, text := range []string{
		" 1", "false", "+007\n", "-128", "-0", "18446744073709551615", "-9223372036854775808", "-.50", "1.", "1e40", "-INF", "NaN",
		"AP\n8=", "00fF", "2030-01-02T03:04:05", "2030-02-28T24:00:00+14:00", "12020-02-29T01:02:03.123456789012-05:30",
		"-0044-03-15T00:00:00Z", "-0001-02-28T24:00:00Z", "2147483647-12-31T24:00:00Z",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkInt[int8](t, "byte", text)
		checkInt[int64](t, "long", text)
		checkInt[uint16](t, "unsignedShort", text)
		checkInt[uint64](t, "unsignedLong", text)
		checkFloat[float32](t, "float", text)
		checkFloat[float64](t, "double", text)
		checkDecimal(t, text)
		checkTime(t, text)
		checkBinary(t, text)
		if b, err := value.ParseBool(text); agrees(t, "boolean", text, err) && b != strings.ContainsAny(text, "t1") {
			t.Errorf("%q is read as %v", text, b)
		}
	})
}

func isValid(builtin, text string) bool {
	_, err := datatype.Builtin(builtin).Parse(text, nil)
	return err == nil
}

// agrees reports whether a parser took a text, which it must do if and only if that is valid.
func agrees(t *testing.T, builtin, text string, err error) bool {
	t.Helper()
	if valid := isValid(builtin, text); valid != (err == nil) {
		t.Fatalf("%q as xsd:%s: valid is %v, and the error is %v", text, builtin, valid, err)
	}
	return err == nil
}

func checkInt[T value.Integer](t *testing.T, builtin, text string) {
	n, err := value.ParseInt[T](text)
	// XML Schema 1.0 gives the unsigned types no sign, and 1.1 does.
	if signed := strings.ContainsAny(text, "+-"); signed && err == nil {
		builtin = "integer"
	}
	if !agrees(t, builtin, text, err) {
		return
	}
	if want, _ := new(big.Int).SetString(tree.TrimSpace(text), 10); value.FormatInt(n) != want.String() {
		t.Errorf("%q is read as the %T %d", text, n, n)
	}
}

func checkFloat[T float32 | float64](t *testing.T, builtin, text string) {
	f, err := value.ParseFloat[T](text)
	if !agrees(t, builtin, text, err) {
		return
	}
	written := value.FormatFloat(f)
	if back, err := value.ParseFloat[T](written); err != nil || math.Float64bits(float64(back)) != math.Float64bits(float64(f)) {
		t.Errorf("%q is written as %q, and comes back as %v, %v", text, written, back, err)
	}
}

func checkDecimal(t *testing.T, text string) {
	d, err := value.ParseDecimal(text)
	if !agrees(t, "decimal", text, err) {
		return
	}
	if d.String() != tree.TrimSpace(text) || d.Rat() == nil {
		t.Fatalf("%q is read as %q, which is %v", text, d, d.Rat())
	}
	if want, _ := d.Rat().Float64(); len(d) < 500 && d.Float64() != want { // strconv keeps only so many digits.
		t.Errorf("%q is nearest to %v, not %v", text, want, d.Float64())
	}
}

func checkTime(t *testing.T, text string) {
	at, err := value.ParseTime(text)
	// Only a year that is negative or long may be valid and yet not fit.
	if err != nil && strings.IndexByte(tree.TrimSpace(text), '-') != len("2030") || !agrees(t, "dateTime", text, err) {
		return
	}
	written := value.FormatTime(at)
	if back, err := value.ParseTime(written); err != nil || !back.Equal(at) || value.FormatTime(back) != written {
		t.Errorf("%q is written as %q, and comes back as %v, %v", text, written, back, err)
	}
}

func checkBinary(t *testing.T, text string) {
	if data, err := value.ParseHex(text); agrees(t, "hexBinary", text, err) && !strings.EqualFold(hex.EncodeToString(data), tree.TrimSpace(text)) {
		t.Errorf("%q is read as %x", text, data)
	}
	// ParseBase64 takes more than is valid: any white space, and spare bits that are set.
	if data, err := value.ParseBase64(text); isValid("base64Binary", text) &&
		(err != nil || base64.StdEncoding.EncodeToString(data) != strings.Join(strings.Fields(text), "")) {
		t.Errorf("%q is read as %x, %v", text, data, err)
	}
	if data, err := value.ParseBase64(base64.StdEncoding.EncodeToString([]byte(text))); err != nil || !bytes.Equal(data, []byte(text)) {
		t.Errorf("%q comes back from Base64 as %q, %v", text, data, err)
	}
}
