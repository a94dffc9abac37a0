package activity

import (
	"strings"

	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// A correlation key is "name=value" for each property of a set, with the value
// in canonical form. The separators are characters that XML cannot hold. Keys
// are stored, and are compared between versions of a process.
const (
	propertySeparator = "\x00"
	setSeparator      = vm.KeySeparator
)

// PropertyKey returns the key under which an instance is found by one property.
func PropertyKey(property tree.Name, canonical string) string {
	return property.String() + "=" + canonical
}

// CorrelationSet is a declared correlation set (§9.1).
type CorrelationSet struct {
	Slot *vm.Slot
	// Groups are those that become complete when this set is initiated last.
	Groups []*SetGroup
}

// SetGroup is several sets that one receive uses together. The instance holds
// their joint key, so that an early message for that receive starts no other.
type SetGroup struct {
	Slot *vm.Slot
	Sets []*CorrelationSet
}

// jointKey returns the key of the sets together, if all are initiated.
func jointKey(x *vm.Execution, sets []*CorrelationSet) (string, bool) {
	var key string
	for i, set := range sets {
		v := x.Get(set.Slot)
		if !v.IsSet() {
			return "", false
		}
		if i > 0 {
			key += setSeparator
		}
		key += v.Text()
	}
	return key, true
}

func (s *CorrelationSet) initiate(x *vm.Execution, key string) {
	x.Hold(s.Slot, key)
	if strings.Contains(key, propertySeparator) {
		for property := range strings.SplitSeq(key, propertySeparator) {
			x.Index(property)
		}
	}
	for _, g := range s.Groups {
		if joint, ok := jointKey(x, g.Sets); ok {
			x.Hold(g.Slot, joint)
		}
	}
}

// Correlation applies a set to one message of an activity (§9.2).
type Correlation struct {
	Set *CorrelationSet
	// MayInitiate is initiate="yes" or "join"; MustInitiate is "yes".
	MayInitiate, MustInitiate bool
	// Lax makes no violation of a set that is in the wrong state, or has other values.
	Lax     bool
	Aliases []*data.Alias
}

// Key returns the key that m has for the set.
func (c *Correlation) Key(m *value.Message) (string, error) {
	var key string
	for i, alias := range c.Aliases {
		text, err := alias.Canonical(m)
		if err != nil {
			return "", err
		}
		if i > 0 {
			key += propertySeparator
		}
		key += PropertyKey(alias.Property.Name, text)
	}
	return key, nil
}

// Correlations are all those that apply to one message.
type Correlations []*Correlation

// Key returns the joint key that m has for all the sets.
func (cs Correlations) Key(m *value.Message) (string, error) {
	keys, err := cs.keys(nil, m)
	return strings.Join(keys, setSeparator), err
}

func (cs Correlations) keys(keys []string, m *value.Message) ([]string, error) {
	for _, c := range cs {
		key, err := c.Key(m)
		if err != nil {
			return nil, fault.Of(err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// apply checks m against every set, and only then initiates any.
func (cs Correlations) apply(x *vm.Execution, m *value.Message) error {
	var buffer [2]string
	keys, err := cs.keys(buffer[:0], m)
	if err != nil {
		return err
	}
	for i, c := range cs {
		switch held := x.Get(c.Set.Slot); {
		case c.Lax:
		case !held.IsSet() && !c.MayInitiate:
			return uninitiated(c.Set)
		case held.IsSet() && c.MustInitiate:
			return fault.CorrelationViolation.Errorf("correlation set %q is initiated already", c.Set.Slot.Name)
		case held.IsSet() && held.Text() != keys[i]:
			return fault.CorrelationViolation.Errorf("the message has other values than correlation set %q", c.Set.Slot.Name)
		}
	}
	for i, c := range cs {
		if c.MayInitiate && !x.Get(c.Set.Slot).IsSet() {
			c.Set.initiate(x, keys[i])
		}
	}
	return nil
}

func uninitiated(set *CorrelationSet) error {
	return fault.CorrelationViolation.Errorf("correlation set %q is not initiated", set.Slot.Name)
}
