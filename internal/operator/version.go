package operator

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/engine"
)

// minHash keeps a mistyped number from passing for a hash.
const minHash = 8

// FindVersion returns the one among some versions that a person named, by its number
// or the start of its hash. The error says that they are those of process, unless
// that is "".
func FindVersion(among []engine.Version, process, given string) (engine.Version, error) {
	found := slices.DeleteFunc(slices.Clone(among), func(v engine.Version) bool {
		return given != strconv.FormatInt(int64(v.ID), 10) && (len(given) < minHash || !strings.HasPrefix(v.Hash, given))
	})
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return engine.Version{}, invalidf("%q may be version %d or %d: give more of its hash", given, found[0].ID, found[1].ID)
	}
	lacks := "there is"
	if process != "" {
		lacks = fmt.Sprintf("%.200s has", process)
	}
	return engine.Version{}, &mistake{ErrNotFound,
		fmt.Errorf("%s no version %.200q: give the number of one, or at least %d digits of its hash", lacks, given, minHash)}
}

// hashOf looks among undeployed versions too, as their instances are kept.
func (o Operator) hashOf(ctx context.Context, process, version string) (string, error) {
	all, err := o.engine.Versions(ctx)
	if err != nil {
		return "", err
	}
	all = slices.DeleteFunc(all, func(v engine.Version) bool { return process != "" && !engine.Named(v.Name, process) })
	v, err := FindVersion(all, process, version)
	return v.Hash, err
}
