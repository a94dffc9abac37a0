package diag

import (
	"iter"

	"github.com/tutti/tutti/internal/spell"
	"github.com/tutti/tutti/internal/xml/tree"
)

const maxCompared = 200_000 // by one Reporter, which then suggests no more

// Suggest returns ` (did you mean "order"?)` if one of the candidates is close
// to a name that was not found, and else "".
func (r *Reporter) Suggest(name string, candidates iter.Seq[string]) string {
	return DidYouMean(r.Nearest(name, candidates))
}

// DidYouMean is [spell.DidYouMean] for the languages, which do not import that package.
func DidYouMean(name string) string { return spell.DidYouMean(name) }

// SuggestPrefix is Suggest among the prefixes of a scope.
func (r *Reporter) SuggestPrefix(prefix string, scope *tree.Scope) string {
	return r.Suggest(prefix, func(yield func(string) bool) {
		for p := range scope.All() {
			if !yield(p) {
				return
			}
		}
	})
}

// Nearest returns the candidate that name is most likely a slip for, or "".
// Letter case costs nothing. The order of the candidates makes no difference.
func (r *Reporter) Nearest(name string, candidates iter.Seq[string]) string {
	best := spell.Nearest(name, func(yield func(string) bool) {
		for c := range candidates {
			if r.compared++; r.compared > maxCompared || !yield(c) {
				return
			}
		}
	})
	if r.compared > maxCompared {
		return ""
	}
	return best
}
