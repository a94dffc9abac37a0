package diagram

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/xml/tree"
)

// flaws returns what a designer would object to: shapes that overlap or leave the
// picture, text that leaves its shape, and lines that run through text.
func flaws(d *Diagram) (found []string) {
	flaw := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	text := func(s *shape) image.Rectangle { return image.Rectangle{s.Min, s.Min.Add(s.head())} }
	for i, s := range d.shapes {
		if !s.In(image.Rectangle{Max: d.Size}) || !text(s).In(s.Rectangle) {
			flaw("%v is clipped", s.lines)
		}
		for _, outer := range d.shapes[:i] {
			if s.Overlaps(text(outer)) && s.form != rowForm || s.Overlaps(outer.Rectangle) && !s.In(outer.Rectangle) {
				flaw("%v overlaps %v", s.lines, outer.lines)
			}
		}
		for _, e := range d.edges {
			if s.form == pillForm && (e.link == nil || e.link == s.link) && e.class != "order" || s.form == rowForm {
				continue // An arc runs under its own label.
			}
			for j, p := range e.points[1:] {
				span := image.Rectangle{e.points[j], p}.Canon()
				if span.Max = span.Max.Add(image.Pt(1, 1)); span.Overlaps(text(s).Inset(2)) {
					flaw("a line of class %s runs through %v", e.class, s.lines)
				}
			}
		}
	}
	if _, err := tree.Parse("diagram.svg", d.File(), tree.Options{}); err != nil {
		flaw("%v", err)
	}
	return found
}

func checkFolder(t *testing.T, folder string, atLeast int) {
	definitions, _ := deploy.Read(os.DirFS(folder), ".")
	if len(definitions) < atLeast {
		t.Fatalf("only %d processes were read", len(definitions))
	}
	for _, definition := range definitions {
		d := Of(definition.Program)
		if found := flaws(d); found != nil {
			t.Errorf("%s:\n%s", definition.Source.Name, strings.Join(found, "\n"))
		}
		if string(d.File()) != string(Of(definition.Program).File()) {
			t.Errorf("%s is drawn differently each time", definition.Source.Name)
		}
	}
}

func TestExamples(t *testing.T)  { checkFolder(t, filepath.Join(testenv.Root(t), "examples"), 8) }
func TestRealWorld(t *testing.T) { checkFolder(t, testenv.Shared(t, "real-world"), 50) }

// randomFlow nests activities, and links any to any later one outside it.
func randomFlow(t *rapid.T) string {
	n := rapid.IntRange(2, 14).Draw(t, "activities")
	var links strings.Builder
	targets, sources := make([]string, n), make([]string, n)
	for i := range rapid.IntRange(1, 12).Draw(t, "links") {
		from := rapid.IntRange(0, n-2).Draw(t, "from")
		to := rapid.IntRange(from+1, n-1).Draw(t, "to")
		fmt.Fprintf(&links, `<link name="link%d"/>`, i)
		sources[from] += fmt.Sprintf(`<source linkName="link%d"/>`, i)
		targets[to] += fmt.Sprintf(`<target linkName="link%d"/>`, i)
	}
	activities := make([]string, n)
	for i := range activities {
		ends := "<targets>" + targets[i] + "</targets><sources>" + sources[i] + "</sources>"
		ends = strings.NewReplacer("<targets></targets>", "", "<sources></sources>", "").Replace(ends)
		activities[i] = fmt.Sprintf(`<empty name="%s">%s</empty>`, strings.Repeat("Step", rapid.IntRange(1, 12).Draw(t, "name")), ends)
	}
	for range rapid.IntRange(0, n-1).Draw(t, "nestings") {
		i := rapid.IntRange(0, len(activities)-2).Draw(t, "first")
		activities[i] = fmt.Sprintf(rapid.SampledFrom([]string{
			"<sequence>%s%s</sequence>", "<flow>%s%s</flow>", "<if><condition>1 = 2</condition>%s<else>%s</else></if>",
			"<scope><faultHandlers><catchAll>%s</catchAll></faultHandlers>%s</scope>",
		}).Draw(t, "kind"), activities[i], activities[i+1])
		activities = append(activities[:i+1], activities[i+2:]...)
	}
	return "<flow><links>" + links.String() + "</links>" + strings.Join(activities, "") + "</flow>"
}

func TestRandomLinks(t *testing.T) {
	process := rapid.Custom(randomFlow)
	for seed := range 60 {
		source := process.Example(seed)
		if found := flaws(Of(bpeltest.Compile(t, source))); found != nil {
			t.Fatalf("%s:\n%s", source, strings.Join(found, "\n"))
		}
	}
}

func TestTextStaysText(t *testing.T) {
	d := Of(bpeltest.Compile(t, `<while><condition>'&lt;/text>&lt;script>' = "&amp;"</condition><empty/></while>`))
	doc, err := tree.Parse("diagram.svg", d.File(), tree.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if want := `'</text><script>' = "&"`; !strings.Contains(doc.Root().Text(), want) {
		t.Errorf("the diagram lacks the text %s", want)
	}
}

// BenchmarkChain shows that the cost grows with the number of links, and no faster.
func BenchmarkChain(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000} {
		var links, body strings.Builder
		for i := range n {
			fmt.Fprintf(&links, `<link name="l%d"/>`, i)
			fmt.Fprintf(&body, `<source linkName="l%d"/></sources></empty><empty><targets><target linkName="l%[1]d"/></targets><sources>`, i)
		}
		p := bpeltest.Compile(b, "<flow><links>"+links.String()+"</links><empty><sources>"+strings.TrimSuffix(body.String(), "<sources>")+"</empty></flow>")
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Of(p).File()
			}
		})
	}
}
