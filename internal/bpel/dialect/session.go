package dialect

import (
	"slices"

	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
)

const (
	odeSession     = "http://www.apache.org/ode/type/session"
	intalioSession = "http://www.intalio.com/type/session"
	addressing     = "http://www.w3.org/2005/08/addressing"
)

// SessionNamespaces returns those of ODE's session headers. It reads either, and writes both.
func SessionNamespaces() []string { return []string{odeSession, intalioSession} }

// sessionHeaders is ODE's form of [syntax.Callback].
type sessionHeaders struct{}

func isSession(n *tree.Node) bool {
	return n.Name().Space == odeSession || n.Name().Space == intalioSession
}

func (sessionHeaders) Read(headers []*tree.Node) (c syntax.Callback, others []*tree.Node) {
	if !slices.ContainsFunc(headers, isSession) {
		return c, headers
	}
	for _, n := range headers {
		switch {
		case !isSession(n):
			others = append(others, n)
		case n.Name().Local == "session":
			c.To = tree.TrimSpace(n.Text())
		case n.Name().Local == "callback":
			for child := range n.Elements() {
				switch child.Name().Local {
				case "session":
					c.From = tree.TrimSpace(child.Text())
				case "Address":
					c.Address = tree.TrimSpace(child.Text())
				}
			}
		}
	}
	return c, others
}

func (sessionHeaders) Write(c syntax.Callback) (headers []*tree.Node) {
	for _, space := range SessionNamespaces() {
		scope := (*tree.Scope)(nil).Bind("ses", space).Bind("wsa", addressing)
		session := func(id string) *tree.Node {
			return tree.NewElement(tree.Name{Space: space, Local: "session"}, "ses", scope, nil, tree.NewText(id))
		}
		if c.To != "" {
			headers = append(headers, session(c.To))
		}
		if c.From != "" {
			address := tree.NewElement(tree.Name{Space: addressing, Local: "Address"}, "wsa", scope, nil, tree.NewText(c.Address))
			headers = append(headers, tree.NewElement(tree.Name{Space: space, Local: "callback"}, "ses", scope, nil, address, session(c.From)))
		}
	}
	return headers
}
