// Package diagram lays out a compiled process and draws it as SVG.
//
// A BPEL process is laid out by its nesting, from top to bottom. The activities of
// a flow with links, and the states of a state machine, are laid out in layers.
// Every label has room of its own, so nothing overlaps whatever the process, and
// the same program always gives the same picture. No font is consulted: widths are
// estimated, on the generous side.
//
// An [Overlay] adds what one instance has done and is doing.
package diagram

import (
	"image"
	"slices"

	"github.com/tutti/tutti/internal/bpel/compile"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

// Diagram is the picture of a program. It is immutable.
type Diagram struct {
	Title string
	Size  image.Point
	// Activities has each before those inside it.
	Activities []*Activity
	Links      []*Link

	documents []*tree.Document
	byNumber  map[int]*Activity
	shapes    []*shape // each before those on top of it
	edges     []*edge
}

// Activity is an activity, or a processor, state, transition or action.
type Activity struct {
	// Number is as in events.
	Number     int
	Kind, Name string
	Source     vm.Source
	Parent     *Activity
	// Handler is onEvent or onAlarm for the scope of such a handler.
	Handler string
	// Inputs are the links that end at it.
	Inputs []*Link
	// IgnoresDeadPaths says that its join takes a false link for one that has yet to come.
	IgnoresDeadPaths bool
	// Action says that it is one of a flow, which may have Guards.
	Action bool
	Guards []flow.ChartGuard

	previous    *Activity // in a sequence
	alternative bool      // at most one of it and its siblings runs
	links       map[string]*Link
	named       map[string]*Activity // the states of a processor, or the transitions of a state
}

// String names an activity for people.
func (a *Activity) String() string {
	if a.Name == "" {
		return a.Kind
	}
	return a.Kind + " " + a.Name
}

// Link is a link of a flow activity.
type Link struct {
	Name           string
	Flow, From, To *Activity
	// When says what besides its source's completion makes it true, if anything.
	When string
}

// Of lays out a program.
func Of(p *vm.Program) *Diagram {
	d := &Diagram{Title: p.Name.Local, byNumber: map[int]*Activity{}}
	if f := flow.Of(p); f != nil {
		d.documents = f.Documents
		d.settle(d.processors(f.Charts()))
	} else {
		d.process(p, compile.SyntaxOf(p))
	}
	return d
}

// Activity returns the activity with a number, or nil.
func (d *Diagram) Activity(number int) *Activity { return d.byNumber[number] }

// Document returns the file that the source of an activity names.
func (d *Diagram) Document(name string) *tree.Document {
	return d.documents[max(0, slices.IndexFunc(d.documents, func(doc *tree.Document) bool { return doc.Name == name }))]
}

// Link returns the link that a name means at an activity, or nil.
func (a *Activity) Link(name string) *Link {
	for ; a != nil; a = a.Parent {
		if l := a.links[name]; l != nil {
			return l
		}
	}
	return nil
}

func (d *Diagram) add(site *vm.Site, parent *Activity) *Activity {
	a := &Activity{Number: site.Number, Kind: site.Kind, Name: site.Name, Source: site.Source, Parent: parent}
	d.Activities, d.byNumber[a.Number] = append(d.Activities, a), a
	return a
}

// margin surrounds the picture, and leaves room for badges.
const margin = 16

// settle gives everything in the outermost block its place in the picture.
func (d *Diagram) settle(b *block) {
	d.Size = b.size.Add(image.Pt(2*margin, 2*margin))
	d.flatten(b, image.Pt(margin, margin))
}

func (d *Diagram) flatten(b *block, at image.Point) {
	if s := b.shape; s != nil {
		s.Rectangle = image.Rectangle{at, at.Add(b.size)}
		d.shapes = append(d.shapes, s)
	}
	for _, e := range b.edges {
		for i := range e.points {
			e.points[i] = e.points[i].Add(at)
		}
		d.edges = append(d.edges, e)
	}
	for _, child := range b.children {
		d.flatten(child, at.Add(child.at))
	}
}
