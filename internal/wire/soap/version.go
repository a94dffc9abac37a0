package soap

import (
	"mime"
	"strings"

	"github.com/tutti/tutti/internal/xml/tree"
)

// version is a version of SOAP.
type version uint8

const (
	soap11 version = iota
	soap12
)

const (
	namespace11 = "http://schemas.xmlsoap.org/soap/envelope/"
	namespace12 = "http://www.w3.org/2003/05/soap-envelope"
	media11     = "text/xml"
	media12     = "application/soap+xml"
	utf8Param   = "; charset=utf-8"

	xmlDeclaration = `<?xml version="1.0" encoding="UTF-8"?>`
)

// pick returns whichever of two things belongs to version v.
func pick[T any](v version, in11, in12 T) T {
	if v == soap12 {
		return in12
	}
	return in11
}

func (v version) namespace() string { return pick(v, namespace11, namespace12) }

func (v version) name(local string) tree.Name { return tree.Name{Space: v.namespace(), Local: local} }

func (v version) contentType() string { return pick(v, media11+utf8Param, media12+utf8Param) }

func (v version) envelopeStart() string {
	const start = xmlDeclaration + `<soapenv:Envelope xmlns:soapenv="`
	return pick(v, start+namespace11+`">`, start+namespace12+`">`)
}

// mustUnderstand reports whether a header block obliges its final receiver to
// understand it (SOAP 1.1 §4.2; SOAP 1.2 Part 1 §2.2 and §2.4).
func (v version) mustUnderstand(block *tree.Node) bool {
	must, _ := block.Attr(v.name("mustUnderstand"))
	if must = tree.TrimSpace(must); must != "1" && must != "true" {
		return false
	}
	role, _ := block.Attr(v.name(pick(v, "actor", "role")))
	switch tree.TrimSpace(role) {
	case "", "http://schemas.xmlsoap.org/soap/actor/next", namespace12 + "/role/next", namespace12 + "/role/ultimateReceiver":
		return true
	default:
		return false
	}
}

// contentType is what a Content-Type header says of a message.
type contentType struct {
	// version is only a guess, for answering a message with no envelope.
	version   version
	charset   string
	action    string
	multipart bool
}

// parseContentType takes any media type for XML, since hand-made requests
// seldom state the right one and the envelope tells its own version.
func parseContentType(header string) contentType {
	switch header {
	case media11 + utf8Param, media11 + "; charset=UTF-8", media11 + ";charset=UTF-8":
		return contentType{charset: "utf-8"}
	case media11, "":
		return contentType{}
	}
	media, params, _ := mime.ParseMediaType(header)
	t := contentType{
		charset:   params["charset"],
		action:    params["action"],
		multipart: strings.HasPrefix(media, "multipart/"),
	}
	if media == media12 {
		t.version = soap12
	}
	return t
}

// quote makes s an HTTP quoted-string.
func quote(s string) string {
	return `"` + strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `"`, `\"`) + `"`
}

func unquote(s string) string { return strings.Trim(s, `" `) }
