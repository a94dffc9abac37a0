package deploy

import (
	"path"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

const catalogNamespace = "urn:oasis:names:tc:entity:xmlns:xml:catalog"

// A catalog maps locations to files (OASIS XML Catalogs 1.1).
type catalog struct {
	exact map[string]string
	// prefixes maps the start of a location to the start of a file's name.
	prefixes map[string]string
	read     map[*tree.Document]bool
	// err is why a catalog file could not be read.
	err error
}

// catalogOf reads the catalog.xml of a home, and those that it leads to.
func (u *unit) catalogOf(h *home) *catalog {
	if h.catalog != nil {
		return h.catalog
	}
	h.catalog = &catalog{exact: map[string]string{}, prefixes: map[string]string{}, read: map[*tree.Document]bool{}}
	for _, name := range [...]string{"catalog.xml", "META-INF/catalog.xml"} {
		if name = path.Join(h.folder, name); !u.holds(name) {
			continue
		}
		if doc, err := u.files.Load(nil, name); err != nil {
			h.catalog.err = err
		} else {
			h.catalog.add(doc, u.files)
		}
	}
	return h.catalog
}

func (c *catalog) add(doc *tree.Document, files tree.Loader) {
	if !c.read[doc] {
		c.read[doc] = true
		c.entries(doc, doc.Root(), "", files)
	}
}

// entries adds those at or under n. The first for a location holds.
func (c *catalog) entries(doc *tree.Document, n *tree.Node, base string, files tree.Loader) {
	if n.Name().Space != catalogNamespace {
		return
	}
	if own, ok := n.Attr(tree.Name{Space: tree.XMLNamespace, Local: "base"}); ok {
		base += own[:strings.LastIndexByte(own, '/')+1]
	}
	put := func(into map[string]string, key, target string) {
		written := n.Get(target)
		name, err := tree.Locate(doc, base+written)
		if _, taken := into[n.Get(key)]; err == nil && !taken {
			into[n.Get(key)] = name + written[len(strings.TrimSuffix(written, "/")):]
		}
	}
	switch n.Name().Local {
	case "system":
		put(c.exact, "systemId", "uri")
	case "uri":
		put(c.exact, "name", "uri")
	case "public":
		put(c.exact, "publicId", "uri")
	case "rewriteSystem":
		put(c.prefixes, "systemIdStartString", "rewritePrefix")
	case "rewriteURI":
		put(c.prefixes, "uriStartString", "rewritePrefix")
	case "nextCatalog":
		// One that cannot be read is skipped (§8).
		if next, err := files.Load(doc, base+n.Get("catalog")); err == nil {
			defer c.add(next, files)
		}
	}
	for child := range n.Elements() {
		c.entries(doc, child, base, files)
	}
}

func (c *catalog) lookup(location string) (string, bool) {
	if name, ok := c.exact[location]; ok {
		return name, true
	}
	prefix, ok := longestPrefix(c.prefixes, location)
	return path.Clean(c.prefixes[prefix] + location[len(prefix):]), ok
}

func longestPrefix(m map[string]string, location string) (longest string, found bool) {
	for prefix := range m {
		if strings.HasPrefix(location, prefix) && len(prefix) > len(longest) {
			longest, found = prefix, true
		}
	}
	return longest, found
}
