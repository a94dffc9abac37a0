package xpath

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// pictureMarker matches an escaped bracket, or a component with its
// presentation and its least and greatest width.
var pictureMarker = regexp.MustCompile(`\[\[|\]\]|\[([^\]])([^\],]{0,20})(?:,(\d{1,2}|\*)(?:-(\d{1,2}|\*))?)?\]`)

// formatMoment is format-dateTime of XSLT 2.0 §16.5, in English and with
// decimal digits.
func formatMoment(i item, picture string) (text string, err error) {
	text = pictureMarker.ReplaceAllStringFunc(picture, func(marker string) string {
		m := pictureMarker.FindStringSubmatch(marker)
		if m[1] == "" {
			return marker[:1]
		}
		least, _ := strconv.Atoi(m[3]) // "*" and "" are no bound
		most, _ := strconv.Atoi(m[4])
		field, ok := formatField(i, m[1], m[2], least, most)
		if !ok {
			err = fmt.Errorf("%s in a picture is not supported", marker)
		}
		return field
	})
	return text, err
}

func formatField(i item, component, presentation string, least, most int) (string, bool) {
	t := i.moment
	_, week := t.ISOWeek()
	numbers := map[string]int{
		"Y": t.Year(), "M": int(t.Month()), "D": t.Day(), "d": t.YearDay(), "W": week, "F": cmp.Or(int(t.Weekday()), 7),
		"H": t.Hour(), "h": cmp.Or(t.Hour()%12, 12), "m": t.Minute(), "s": t.Second(),
	}
	names := map[string]string{"M": t.Month().String(), "F": t.Weekday().String(), "P": t.Format("PM")}
	presentation = cmp.Or(presentation, map[string]string{"F": "n", "P": "n", "m": "01", "s": "01"}[component], "1")
	width := max(least, len(presentation))

	switch n, isNumber := numbers[component]; {
	case component == "Z" && !i.zoned:
		return "", true
	case component == "Z":
		return t.Format("-07:00"), true
	case component == "f":
		return fmt.Sprintf("%09d", t.Nanosecond())[:min(width, 9)], true
	case names[component] != "" && strings.Trim(presentation, "Nn") == "":
		name := names[component]
		name = map[string]string{"N": strings.ToUpper(name), "n": strings.ToLower(name), "Nn": name}[presentation]
		return name[:min(len(name), cmp.Or(most, len(name)))], name != ""
	case component == "Y" && (presentation == "01" || most == 2):
		return t.Format("06"), true
	default:
		return fmt.Sprintf("%0*d", width, n), isNumber && strings.Trim(presentation, "01") == ""
	}
}
