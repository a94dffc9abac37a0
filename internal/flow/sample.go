package flow

import "github.com/tutti/tutti/internal/xml/tree"

// Sample returns the data that the flow declares, with their first values and an
// item in each list.
func (f *Flow) Sample() Record { return Record{f.root.data.shape.sample("data")} }

func (s *shape) sample(name string) *tree.Node {
	var members []*tree.Node
	switch {
	case s.is(recordShape):
		for _, m := range s.members {
			members = append(members, m.sample(m.name))
		}
		return element(name, members...)
	case s.is(listShape) && s.item != nil && s.initial.Len() == 0:
		return list(name, s.item.sample(s.item.name))
	}
	return s.blank(name)
}
