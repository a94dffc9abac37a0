// Package spell finds the name that a user most likely meant.
package spell

import (
	"fmt"
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

const maxNameLength = 100 // in bytes

// DidYouMean returns the words that offer a name, or "" for an empty one.
func DidYouMean(name string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", name)
}

// Nearest returns the candidate that name is most likely a slip for, or "".
// Letter case costs nothing. The order of the candidates makes no difference.
func Nearest(name string, candidates iter.Seq[string]) string {
	if len(name) > maxNameLength {
		return ""
	}
	lower := strings.ToLower(name)
	best, limit := "", min((len(name)+1)/3, 3)
	for c := range candidates {
		if c == name || c == "" || max(len(c)-len(name), len(name)-len(c)) > limit {
			continue
		}
		d := distance(lower, strings.ToLower(c))
		if d < limit || d == limit && (best == "" || c < best) {
			best, limit = c, d
		}
	}
	return best
}

// distance counts the edits between two names. Swapping two neighbouring
// letters, the commonest slip, is one edit.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d != 2 || len(a) != len(b) {
		return d
	}
	i := 0
	for a[i] == b[i] {
		i++
	}
	if i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
		return 1
	}
	return d
}
