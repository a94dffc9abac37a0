package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Path names a file or folder. A relative one is read as relative to the
// configuration file, but "-" stays as it is.
type Path string

// Size is a number of bytes, written as 512, 64KB, 32MB or 1GB. Each unit is 1024
// of the one before, and may be spelt as in MiB.
type Size int

// UnmarshalText reads a size.
func (s *Size) UnmarshalText(text []byte) error {
	word := strings.ToUpper(string(text))
	number := strings.TrimRight(word, "KMGIB ")
	shift, ok := map[string]int{"": 0, "B": 0, "KB": 10, "KIB": 10, "MB": 20, "MIB": 20, "GB": 30, "GIB": 30}[strings.TrimSpace(word[len(number):])]
	n, err := strconv.ParseFloat(number, 64)
	if n = math.Ldexp(n, shift); err != nil || !ok || !(n >= 0 && n < math.MaxInt/2) {
		return fmt.Errorf("%q is not a size such as 512KB or 32MB", text)
	}
	*s = Size(n)
	return nil
}

func (s Size) String() string {
	unit, units := "", []string{"KB", "MB", "GB"}
	for ; len(units) > 0 && s > 0 && s%1024 == 0; units = units[1:] {
		s, unit = s/1024, units[0]
	}
	return strconv.Itoa(int(s)) + unit
}

const day = 24 * time.Hour

// ParseDuration is [time.ParseDuration], but also takes whole days, as in 30d or 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	var whole time.Duration
	rest := text
	if before, after, ok := strings.Cut(text, "d"); ok {
		if days, err := strconv.ParseUint(before, 10, 16); err == nil {
			whole, rest = time.Duration(days)*day, "0s"+after
		}
	}
	d, err := time.ParseDuration(rest)
	if err != nil || d < 0 || whole+d < 0 {
		return 0, fmt.Errorf("%q is not a duration such as 500ms, 30s, 5m, 12h or 30d", text)
	}
	return whole + d, nil
}
