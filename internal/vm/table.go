package vm

// pageSize is the number of executions that are stored together. A step
// writes only the pages that it touched, so answering one branch of a wide
// fan-out costs the same however wide it is. It is part of the stored format.
const pageSize = 32

// A page is a stretch of the table of executions. Page 0 is stored in the
// instance's root record, and is all that most instances have.
type page struct {
	number int
	places []*Execution // a vacant one has no site
	dirty  bool
	stored bool
	blobs  []*blob // those that its stored form refers to
}

// touch notes that the stored form of x is out of date.
func (x *Execution) touch() {
	if p := x.page; !p.dirty {
		p.dirty = true
		x.state.dirty = append(x.state.dirty, p)
	}
}

// allocate returns a blank execution. Places are reused, so an instance that
// loops for ever stays the same size.
func (s *State) allocate() *Execution {
	var x *Execution
	if n := len(s.vacant); n > 0 {
		x, s.vacant = s.vacant[n-1], s.vacant[:n-1]
	} else {
		x = s.grow()
	}
	x.touch()
	return x
}

// grow adds a place to the first page that has room for one.
func (s *State) grow() *Execution {
	for len(s.filling.places) == pageSize {
		s.filling = s.page(s.filling.number + 1)
	}
	return s.extend(s.filling)
}

// page returns a page, which it makes if need be. Pages that hold nothing are
// not loaded, so an instance does not pay for a fan-out that is over.
func (s *State) page(number int) *page {
	if number == 0 {
		return &s.first
	}
	if s.pages[number] == nil {
		if s.pages == nil {
			s.pages = map[int]*page{}
		}
		s.pages[number] = &page{number: number}
	}
	return s.pages[number]
}

func (s *State) extend(p *page) *Execution {
	var x *Execution
	if spare := p.places[len(p.places):cap(p.places)]; len(spare) > 0 {
		x = spare[0] // a blank one, if the state was released before
	}
	if x == nil {
		x = new(Execution)
	}
	x.state, x.index, x.page = s, p.number*pageSize+len(p.places), p
	p.places = append(p.places, x)
	return x
}

// root returns the execution of the program's root, once there is one.
func (s *State) root() *Execution { return s.first.places[0] }

// Root returns the outermost execution, by which a language can read an instance
// between steps. Nothing may be changed through it. The instance must have started.
func (s *State) Root() *Execution { return s.root() }

// free returns the place of x, which has been released and is in no list.
func (s *State) free(x *Execution) {
	x.touch()
	x.Phase, x.Words, x.flags, x.ended = 0, [len(x.Words)]int64{}, 0, 0
	x.site, x.fault, x.slots, x.queues = nil, nil, nil, nil
	x.host, x.shares = "", nil
	s.vacant = append(s.vacant, x)
}
