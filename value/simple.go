package value

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/xml/datatype"
	"github.com/tutti/tutti/internal/xml/tree"
)

func invalid(text, expected string) error { return &datatype.Error{Text: text, Expected: expected} }

// check holds text to the lexical rules of a built-in type, which are stricter
// than those of Go's parsers.
func check(builtin, text string) error {
	_, err := datatype.Builtin(builtin).Parse(text, nil)
	return err
}

// ParseBool reads an xsd:boolean.
func ParseBool(text string) (bool, error) {
	text = tree.TrimSpace(text)
	return text == "true" || text == "1", check("boolean", text)
}

// Integer is a Go type that stands for an XML Schema integer type.
type Integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// ParseInt reads an xsd:integer that fits in T.
func ParseInt[T Integer](text string) (T, error) {
	digits := tree.TrimSpace(text)
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil && int64(T(n)) == n && T(n) < 0 == (n < 0) {
		return T(n), nil
	}
	if n, err := strconv.ParseUint(strings.TrimPrefix(digits, "+"), 10, 64); err == nil && uint64(T(n)) == n && T(n) > 0 {
		return T(n), nil
	}
	return 0, invalid(text, fmt.Sprintf("an integer that fits in %T", T(0)))
}

// FormatInt writes an xsd:integer.
func FormatInt[T Integer](n T) string {
	if n < 0 {
		return strconv.FormatInt(int64(n), 10)
	}
	return strconv.FormatUint(uint64(n), 10)
}

// ParseFloat reads an xsd:float or xsd:double.
func ParseFloat[T float32 | float64](text string) (T, error) {
	if err := check("double", text); err != nil {
		return 0, err
	}
	f, _ := strconv.ParseFloat(tree.TrimSpace(text), bitsOf[T]()) // what is out of range is infinite
	return T(f), nil
}

// FormatFloat writes an xsd:float or xsd:double. It uses no exponent, which
// XPath 1.0 could not read.
func FormatFloat[T float32 | float64](f T) string {
	switch {
	case math.IsInf(float64(f), 1):
		return "INF"
	case math.IsInf(float64(f), -1):
		return "-INF"
	}
	return strconv.FormatFloat(float64(f), 'f', -1, bitsOf[T]())
}

func bitsOf[T float32 | float64]() int {
	if _, single := any(T(0)).(float32); single {
		return 32
	}
	return 64
}

// Decimal is an xsd:decimal, such as "10.50", kept as its digits so that none is
// lost. The zero Decimal is 0.
type Decimal string

// DecimalOf returns the shortest decimal that stands for f, which must be finite.
func DecimalOf(f float64) Decimal { return Decimal(FormatFloat(f)) }

// ParseDecimal reads an xsd:decimal.
func ParseDecimal(text string) (Decimal, error) {
	number, digits, points := tree.TrimSpace(text), 0, 0
	for i := range len(number) {
		switch c := number[i]; {
		case '0' <= c && c <= '9':
			digits++
		case c == '.':
			points++
		case i > 0 || c != '+' && c != '-':
			return "", invalid(text, "a decimal number")
		}
	}
	if digits == 0 || points > 1 {
		return "", invalid(text, "a decimal number")
	}
	return Decimal(number), nil
}

// String returns the digits of d.
func (d Decimal) String() string {
	if d == "" {
		return "0"
	}
	return string(d)
}

// Float64 returns the float that is nearest to d, or 0 if d is no number.
func (d Decimal) Float64() float64 {
	f, _ := strconv.ParseFloat(d.String(), 64)
	return f
}

// Rat returns d exactly, or nil if it is no number.
func (d Decimal) Rat() *big.Rat {
	r, _ := new(big.Rat).SetString(d.String())
	return r
}

// ParseBase64 reads an xsd:base64Binary.
func ParseBase64(text string) ([]byte, error) {
	return base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
}

// ParseHex reads an xsd:hexBinary.
func ParseHex(text string) ([]byte, error) { return hex.DecodeString(tree.TrimSpace(text)) }
