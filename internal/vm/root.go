package vm

// Root returns the outermost execution, by which a language can read an instance
// between steps. Nothing may be changed through it. The instance must have started.
func (s *State) Root() *Execution { return s.root() }
