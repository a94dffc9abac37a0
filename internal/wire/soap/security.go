package soap

import (
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/wire/auth"
	"github.com/tutti/tutti/internal/xml/tree"
)

// The namespaces of WS-Security 1.0, which 1.1 keeps.
const (
	securityNamespace = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd"
	utilityNamespace  = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-utility-1.0.xsd"
)

func wsse(local string) tree.Name { return tree.Name{Space: securityNamespace, Local: local} }
func wsu(local string) tree.Name  { return tree.Name{Space: utilityNamespace, Local: local} }

// takeSecurity acts on the Security header blocks, and takes them out of the
// envelope so that no password gets into a variable. One that is a part of the
// message stays, without its password. It returns nil if there is no UsernameToken.
func (e *envelope) takeSecurity(users *auth.Users, l *layout) (*auth.Caller, error) {
	var caller *auth.Caller
	var kept []*tree.Node
	for _, block := range e.headers {
		if block.Name() != wsse("Security") {
			kept = append(kept, block)
			continue
		}
		for n := range block.Elements() {
			// To pass over a signature would let its sender think that it was checked.
			if n.Name() != wsse("UsernameToken") && n.Name() != wsu("Timestamp") && e.version.mustUnderstand(block) {
				return nil, &notUnderstoodError{n.Name(), e.doc.Position(block)}
			}
		}
		if caller == nil && block.Element(wsse("UsernameToken")) != nil {
			caller = new(callerOf(block, users))
		}
		if l.headerSlot(block.Name()) != nil {
			kept = append(kept, withoutPasswords(block))
		}
	}
	e.headers = kept
	return caller, nil
}

func callerOf(block *tree.Node, users *auth.Users) auth.Caller {
	if expires := childText(block.Element(wsu("Timestamp")), wsu("Expires")); expires != "" {
		if at, err := time.Parse(time.RFC3339, expires); err != nil || time.Since(at) > config.DigestAge {
			return auth.Unknown("the Security header's Timestamp has expired, or is no time with a zone")
		}
	}
	token := block.Element(wsse("UsernameToken"))
	// The name outlives the message, whose bytes it must not keep alive.
	user, password := strings.Clone(childText(token, wsse("Username"))), token.Element(wsse("Password"))
	if password == nil {
		return auth.Unknown("the UsernameToken has no Password")
	}
	// The type is a URI, but clients also send the QName of the profile's drafts.
	switch kind := tree.TrimSpace(password.Get("Type")); kind[strings.LastIndexAny(kind, "#:")+1:] {
	case "", "PasswordText":
		return users.ByPassword(user, password.Text())
	case "PasswordDigest":
		sum, errSum := base64.StdEncoding.DecodeString(tree.TrimSpace(password.Text()))
		nonce, errNonce := base64.StdEncoding.DecodeString(childText(token, wsse("Nonce")))
		if errSum != nil || errNonce != nil {
			return auth.Unknown("a password digest and its Nonce must be in Base64")
		}
		return users.ByDigest(auth.Digest{User: user, Sum: sum, Nonce: nonce, Created: childText(token, wsu("Created"))})
	}
	return auth.Unknown("the Password's Type must be PasswordText or PasswordDigest")
}

// childText returns "" if n is nil, or has no such child.
func childText(n *tree.Node, name tree.Name) string {
	if n == nil || n.Element(name) == nil {
		return ""
	}
	return tree.TrimSpace(n.Element(name).Text())
}

func withoutPasswords(n *tree.Node) *tree.Node {
	children := slices.Collect(n.Children())
	for i, child := range children {
		switch child.Name() {
		case wsse("Password"):
			children[i] = child.WithText("")
		case wsse("UsernameToken"):
			children[i] = withoutPasswords(child)
		}
	}
	return n.Splice(0, n.Len(), children...)
}
