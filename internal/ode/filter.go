package ode

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A term is a condition in a filter, such as started>=2024-01-01.
type term struct {
	key, operator, value string
	// at is the value, if the key is that of a time.
	at time.Time
}

var termPattern = regexp.MustCompile(`((?:\$\{[^}]*\})?[^\s<>=]+)\s*(<=|>=|<>|=|<|>)\s*([^\s<>=]\S*)`)

// parseFilter reads the terms of a filter, whose keys must be among the given
// ones, or begin with $ if that is given. It also returns the text that is no term.
func parseFilter(text string, now time.Time, keys ...string) (terms []term, stray string, err error) {
	for _, m := range termPattern.FindAllStringSubmatch(text, -1) {
		t := term{key: m[1], operator: m[2], value: m[3]}
		switch property := t.key[0] == '$' && slices.Contains(keys, "$"); {
		case property && t.operator != "=":
			return nil, "", invalidf("a correlation property can only be compared with =")
		case !property && !slices.Contains(keys, t.key):
			return nil, "", invalidf("a filter has no key %.100q; it has %s", t.key, strings.Join(keys, ", "))
		case slices.Contains([]string{"started", "last-active", "deployed"}, t.key):
			if t.at, err = parseTime(t.value, now); err != nil {
				return nil, "", err
			}
		}
		terms = append(terms, t)
	}
	return terms, strings.TrimSpace(termPattern.ReplaceAllString(text, "")), nil
}

var agoPattern = regexp.MustCompile(`^(?:(\d{1,3})(?:years?|y))?(?:(\d{1,4})(?:months?|M))?(?:(\d{1,4})(?:weeks?|w))?(?:(\d{1,5})(?:days?|d))?` +
	`(?:(\d{1,6})(?:hours?|h))?(?:(\d{1,7})(?:minutes?|m))?(?:(\d{1,9})(?:seconds?|s))?$`)

// parseTime reads ISO 8601, or how long ago, as in 1d12h. With no zone it is local.
func parseTime(text string, now time.Time) (time.Time, error) {
	if m := agoPattern.FindStringSubmatch(text); m != nil {
		var n [7]int
		for i := range n {
			n[i], _ = strconv.Atoi(m[i+1]) // A unit that is left out counts as none.
		}
		return now.AddDate(-n[0], -n[1], -7*n[2]-n[3]).Add(-time.Duration(n[4]*3600+n[5]*60+n[6]) * time.Second), nil
	}
	for _, layout := range [...]string{"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02", "2006-01", "2006"} {
		for _, zone := range [...]string{"", "Z07:00", "Z0700"} {
			if t, err := time.ParseInLocation(layout+zone, text, now.Location()); err == nil {
				return t, nil
			}
		}
	}
	return time.Time{}, invalidf("%.100q is neither a time in ISO 8601 nor an age such as 7d", text)
}

// A field is what a key stands for in an item: a text, a number or a time.
type field struct {
	text   string
	number int64
	at     time.Time
}

func (f field) compare(other field) int {
	return cmp.Or(f.at.Compare(other.at), cmp.Compare(f.number, other.number), cmp.Compare(f.text, other.text))
}

func (t term) holds(f field) bool {
	if t.at.IsZero() && (t.operator == "=" || t.operator == "<>") {
		return (t.operator == "=") == slices.ContainsFunc(strings.Split(t.value, "|"), func(choice string) bool {
			start, wild := strings.CutSuffix(choice, "*")
			return f.text == choice || wild && strings.HasPrefix(f.text, start) || t.key == "status" && strings.EqualFold(f.text, choice)
		})
	}
	order := cmp.Compare(f.text, t.value)
	if number, err := strconv.ParseInt(t.value, 10, 64); !t.at.IsZero() {
		order = f.at.Compare(t.at)
	} else if err == nil && f.number != 0 {
		order = cmp.Compare(f.number, number)
	}
	return strings.Contains(t.operator, [...]string{"<", "=", ">"}[order+1])
}

// An item is a process or an instance, as filters and orders see it.
type item interface{ field(key string) field }

func passes(it item, terms []term) bool {
	return !slices.ContainsFunc(terms, func(t term) bool { return t.key[0] != '$' && !t.holds(it.field(t.key)) })
}

// parseOrder returns the comparison for keys such as "name -started".
func parseOrder[T item](text string, keys ...string) (func(a, b T) int, error) {
	given := strings.Fields(text)
	for _, key := range given {
		if !slices.Contains(keys, strings.TrimLeft(key, "+-")) {
			return nil, invalidf("an order has no key %.100q; it has %s", key, strings.Join(keys, ", "))
		}
	}
	return func(a, b T) int {
		for _, key := range given {
			order := a.field(strings.TrimLeft(key, "+-")).compare(b.field(strings.TrimLeft(key, "+-")))
			if key[0] == '-' {
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		return 0
	}, nil
}
