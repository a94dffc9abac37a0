package check

import (
	"github.com/tutti/tutti/internal/bpel/syntax"
	"github.com/tutti/tutti/internal/xml/tree"
)

// extensions applies the rules on extensions (§5.3, §10.9, §14).
func (c *checker) extensions() {
	for _, x := range c.process.Extensions {
		if !x.MustUnderstand {
			continue
		}
		c.mandatory[x.Namespace] = true
		if x.Namespace != syntax.ExtensionNamespace {
			c.Errorf(x.Node, "SA00009", "the extension %q must be understood, and is not known", x.Namespace)
		}
	}
	for a := range syntax.All[*syntax.ExtensionActivity](c.process) {
		if a.Element != nil {
			c.extensionUse(a.Element)
		}
	}
}

// extensionUse judges a foreign activity or assign operation, of which none is supported.
func (c *checker) extensionUse(n *tree.Node) {
	switch name := n.Name(); {
	case name.Space == syntax.Namespace || name.Space == "":
	case c.mandatory[name.Space]:
		c.Errorf(n, CodeUnsupportedExtension, "<%s> must be understood, and is not supported", syntax.Spell(name, n.Scope()))
	default:
		c.Warnf(n, CodeIgnoredExtension, "<%s> is not supported, and will do nothing", syntax.Spell(name, n.Scope()))
	}
}
