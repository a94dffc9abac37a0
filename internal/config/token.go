package config

import (
	"fmt"
	"strings"
	"unicode"
)

// ReadToken returns the token that is all that a file holds.
func ReadToken(file string) (string, error) {
	text, err := ReadText(file)
	token := strings.TrimSpace(string(text))
	if err == nil && (token == "" || strings.ContainsFunc(token, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) })) {
		return "", fmt.Errorf("%s must hold a token, as one line of ASCII; the engine makes another if it is deleted", file)
	}
	return token, err
}
