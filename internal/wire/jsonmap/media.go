package jsonmap

import "strings"

// IsMediaType reports whether a Content-Type is JSON, or built on it.
func IsMediaType(contentType string) bool {
	media, _, _ := strings.Cut(contentType, ";")
	media = strings.TrimSpace(media)
	suffix := media[max(0, len(media)-len("/json")):]
	return strings.EqualFold(suffix, "/json") || strings.EqualFold(suffix, "+json")
}
