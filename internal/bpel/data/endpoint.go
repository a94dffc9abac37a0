package data

import (
	"net/url"
	"slices"

	"github.com/tutti/tutti/internal/bpel/fault"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/tree"
)

const (
	serviceRefNamespace = "http://docs.oasis-open.org/wsbpel/2.0/serviceref"
	addressingNamespace = "http://www.w3.org/2005/08/addressing"
)

// PartnerLink is a declared partner link (§6.2).
type PartnerLink struct {
	// Slot holds the partner's address, once the process has assigned one.
	Slot *vm.Slot
	// Mine and Partner are the ports of its roles; either may be nil.
	Mine, Partner *vm.Port
}

// Assigned returns the address that the process gave the partner, or "" if the
// one of the deployment applies.
func (l *PartnerLink) Assigned(x *vm.Execution) (string, error) {
	address := x.Get(l.Slot).Text()
	if address == "" && x.Env().Addresses[l.Partner.Index] == "" {
		return "", fault.UninitializedPartnerRole.Errorf("partner link %q has no address", l.Slot.Name)
	}
	return address, nil
}

// FromMyRole copies the endpoint reference at which the process is served.
func (l *PartnerLink) FromMyRole(x *vm.Execution) (value.Value, error) {
	return reference(x.Env().Addresses[l.Mine.Index]), nil
}

// FromPartnerRole copies the partner's endpoint reference.
func (l *PartnerLink) FromPartnerRole(x *vm.Execution) (value.Value, error) {
	address, err := l.Assigned(x)
	if address == "" {
		address = x.Env().Addresses[l.Partner.Index]
	}
	return reference(address), err
}

// reference wraps an address as §6.3 asks.
func reference(address string) value.Value {
	var scope *tree.Scope
	scope = scope.Bind("sref", serviceRefNamespace).Bind("wsa", addressingNamespace)
	n := tree.NewElement(tree.Name{Space: addressingNamespace, Local: "Address"}, "wsa", scope, nil, tree.NewText(address))
	n = tree.NewElement(tree.Name{Space: addressingNamespace, Local: "EndpointReference"}, "wsa", scope, nil, n)
	return value.Element(tree.NewElement(tree.Name{Space: serviceRefNamespace, Local: "service-ref"}, "sref", scope, nil, n))
}

// To stages a new address for the partner: a URL, or a WS-Addressing endpoint
// reference, SOAP address or WSDL service, bare or in a service-ref.
func (l *PartnerLink) To(x *vm.Execution, v value.Value) error {
	address := v.Text()
	if e := v.Element(); e != nil {
		if found, ok := addressIn(e); ok || hasElements(e) {
			address = found
		}
	}
	address = tree.TrimSpace(address)
	if u, err := url.Parse(address); err != nil || u.Scheme == "" {
		return fault.UnsupportedReference.Errorf("partner link %q needs a URL or a WS-Addressing endpoint reference, not %.80q",
			l.Slot.Name, tree.TrimSpace(v.Text()))
	}
	x.Stage(l.Slot, value.Text(address))
	return nil
}

func hasElements(e *tree.Node) bool {
	for range e.Elements() {
		return true
	}
	return false
}

// addressIn finds the first address in e. It looks at any depth, since a copy
// into a message part renames the outermost element.
func addressIn(e *tree.Node) (string, bool) {
	addressing := []string{
		addressingNamespace,
		"http://schemas.xmlsoap.org/ws/2004/08/addressing",
		"http://schemas.xmlsoap.org/ws/2004/03/addressing",
		"http://schemas.xmlsoap.org/ws/2003/03/addressing",
	}
	soap := []string{"http://schemas.xmlsoap.org/wsdl/soap/", "http://schemas.xmlsoap.org/wsdl/soap12/"}
	switch name := e.Name(); {
	case name.Local == "Address" && slices.Contains(addressing, name.Space):
		return e.Text(), true
	case name.Local == "address" && slices.Contains(soap, name.Space):
		return e.Get("location"), true
	}
	for child := range e.Elements() {
		if address, ok := addressIn(child); ok {
			return address, true
		}
	}
	return "", false
}
