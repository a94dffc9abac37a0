package tree

import (
	"cmp"
	"fmt"
)

// The limits that [Options] has by default.
const (
	DefaultMaxSize  = 32 << 20
	DefaultMaxDepth = 256
)

const (
	// sizeCeiling keeps offsets within 32 bits, even after decoding has made
	// three bytes of each one.
	sizeCeiling = 512 << 20
	// maxNamespace is the limit on the bytes in a namespace name, which is
	// written once but compared at every use.
	maxNamespace = 4096
)

// Options say how to parse. The zero value suits a message of unknown origin.
type Options struct {
	// MaxSize is the limit on the input in bytes, and MaxDepth that on the
	// nesting of elements. Zero means the default. They cannot be raised past
	// 512 MB and 65,535.
	MaxSize, MaxDepth int
	// DepthSetting is the name by which a user changes MaxDepth, for its error.
	DepthSetting string
	// Charset is the encoding that the transport names, if any. It yields to a
	// byte order mark and overrides the XML declaration (RFC 7303 §3.2).
	Charset string
	// Doctype lets the document have a DOCTYPE, of which only the attribute
	// lists in the internal subset apply. Its entities cannot be referred to.
	Doctype bool
	// LazyDepth, if positive, is the depth (1 for the root) of the elements
	// whose content is checked, but kept as text until something looks into it.
	LazyDepth int
	// Prebuild makes the nodes of that content as it is checked, which is quicker if
	// it is going to be read. The text is still kept, for writing and storing.
	Prebuild bool
}

// Parse reads a document, under a name for positions to use. It does not keep
// data. Its error is an [*Error].
func Parse(name string, data []byte, o Options) (*Document, error) {
	d := &Document{Name: name}
	if err := d.parse(data, o); err != nil {
		return nil, &Error{d.position(err.offset), err.message}
	}
	return d, nil
}

func (d *Document) parse(data []byte, o Options) (err *syntaxError) {
	if limit := min(cmp.Or(o.MaxSize, DefaultMaxSize), sizeCeiling); len(data) > limit {
		return errorAt(0, "the document is larger than the limit of %d bytes", limit)
	}
	if d.source, err = toUTF8(data, o.Charset); err != nil {
		return err
	}
	if err := checkChars(d.source); err != nil {
		return err
	}
	p := newParser(d.source, min(cmp.Or(o.MaxDepth, DefaultMaxDepth), maxDepth))
	defer p.release()
	p.lazyDepth, p.prebuild, p.depthSetting = o.LazyDepth, o.Prebuild, o.DepthSetting
	d.Node, err = p.document(o.Doctype)
	return err
}

// A syntaxError is an [Error] whose position has yet to be worked out.
type syntaxError struct {
	offset  int
	message string
}

func errorAt(offset int, format string, args ...any) *syntaxError {
	return &syntaxError{offset, fmt.Sprintf(format, args...)}
}
