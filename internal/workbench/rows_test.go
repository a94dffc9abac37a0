package workbench

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const clean = "name,note\nZoë,\"a, b; c\"\nx,\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name\tnote\r\nZoë\ta, b; c\r\nx\t\r\n")
	for name, text := range map[string]string{
		"clean":            clean,
		"BOM":              "\uFEFF" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"no last break":    strings.TrimSpace(clean),
		"UTF-16 with tabs": utf16,
		"semicolons":       "name;note\nZoë;\"a, b; c\"\nx;\n",
		"bars":             "name|note\nZoë|a, b; c\nx|\n",
		"sep line":         "sep=;\r\nname;note\r\nZoë;\"a, b; c\"\r\nx;\r\n",
		"empty rows":       "\n;\nname;note\n\nZoë;\"a, b; c\"\n;\n \nx;\n;\n\n",
		"empty columns":    ",name,note,,\n,Zoë,\"a, b; c\",,\n,x,,,\n",
		"all quoted":       "\"name\",\"note\"\n\"Zoë\",\"a, b; c\"\n\"x\",\"\"\n",
		"typed":            "name , note\nZoë, \"a, b; c\"\nx, \n",
	} {
		table, err := ReadTable("rows.csv", strings.NewReader(text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := fmt.Sprintf("%q %q", table.Columns, table.rows); got != `["name" "note"] [["Zoë" "a, b; c"] ["x" ""]]` {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestSpacesAroundAValueNeedQuotesOrTabs(t *testing.T) {
	for text, want := range map[string]string{
		"a , b \nx y  , z \n":                     `[["x y" "z"]]`,
		"a,b\r\n\r\n\" x \", \"y \"\r\nz ,w \r\n": `[[" x " "y "] ["z" "w"]]`,
		"a,b,c\n\"\"\"\n\n \",y ,\"z \"\n":        `[["\"\n\n " "y" "z "]]`,
		"sep=;\na;b\né ;\"y \"":                   `[["é" "y "]]`,
		"a\tb\n x \t y \n":                        `[[" x " " y "]]`,
	} {
		table, err := ReadTable("rows.csv", strings.NewReader(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := fmt.Sprintf("%q", table.rows); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestBadTables(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "rows.csv:1:1: there are no rows",
		"a,b\n,\n":             "rows.csv:1:1: there are no rows",
		"a,b\n1,2\n3\n":        "rows.csv:3:1: the row has 1 values, but there are 2 columns",
		"a,b\n1,2,3\n":         "rows.csv:2:5: column 3 has a value but no name",
		"Users;;\na;b;c\n":     "rows.csv:2:3: column 2 has a value but no name",
		"Users\na;b\n1;2\n":    "rows.csv:2:2: the first row names one column",
		"a,b,a\n1,2,3\n":       `rows.csv:1:5: two columns are named "a"`,
		"a,b\n1,\"2\n":         `rows.csv:2:6: extraneous or missing " in quoted-field`,
		"a,b;c\n1,2;3\n":       "rows.csv:1:1: more than one separator fits",
		"name\nZo\xeb\n":       "rows.csv:2:3: this is not UTF-8 text",
		"name\na\x01\n":        "rows.csv:2:2: XML cannot hold the character U+0001",
		"sep=;\na;b\n1;2;3\n":  "rows.csv:3:5: column 3",
		"sep=\"\na;b\n1;2;3\n": "rows.csv:1:",
	} {
		if _, err := ReadTable("rows.csv", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzReadTable(f *testing.F) {
	f.Add("a,b\n1,\"2\"\n")
	f.Add("\xff\xfea\x00\n\x001\x00")
	f.Add("sep=;\n;a;\n;1;\n")
	f.Fuzz(func(t *testing.T, text string) {
		table, err := ReadTable("rows.csv", strings.NewReader(text))
		if err != nil {
			return
		}
		for _, row := range table.rows {
			if len(row) != len(table.Columns) {
				t.Errorf("row %q under %q", row, table.Columns)
			}
		}
	})
}
