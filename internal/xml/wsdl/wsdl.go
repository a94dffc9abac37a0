// Package wsdl reads WSDL 1.1 documents, with their SOAP bindings and with the
// partner link types, properties and aliases that WS-BPEL 2.0 adds to them.
//
// The documents given to one [Load] share one set of names: a reference
// resolves even where its document does not import the one that declares it.
// Loading never gives up. It keeps what is written, in the order written, legal
// or not, so that a checker can judge it; of two definitions with one name, the
// first counts. The result is never changed again, and may be shared between
// goroutines.
//
// The package knows nothing of processes and does no I/O of its own.
package wsdl

import (
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// The namespaces of WSDL 1.1 and of the extensions that this package reads.
const (
	Namespace            = "http://schemas.xmlsoap.org/wsdl/"
	SOAP11Namespace      = "http://schemas.xmlsoap.org/wsdl/soap/"
	SOAP12Namespace      = "http://schemas.xmlsoap.org/wsdl/soap12/"
	PartnerLinkNamespace = "http://docs.oasis-open.org/wsbpel/2.0/plnktype"
	PropertyNamespace    = "http://docs.oasis-open.org/wsbpel/2.0/varprop"
	SchemaNamespace      = xsd.Namespace
)

// Source is the element that declares a component.
type Source struct {
	Document *tree.Document
	Node     *tree.Node
}

// Position returns where the element starts.
func (s Source) Position() tree.Position { return s.Document.Position(s.Node) }

// Errorf returns an error at the element.
func (s Source) Errorf(format string, args ...any) *tree.Error {
	return s.Document.Errorf(s.Node, format, args...)
}

// Has reports whether the element has an unqualified attribute, whatever its
// value.
func (s Source) Has(attribute string) bool {
	_, ok := s.Node.Attr(tree.Name{Local: attribute})
	return ok
}

// Kind is a kind of component, in the words that a message would use.
type Kind string

// The kinds of component that can be missing or declared twice.
const (
	MessageKind         Kind = "message"
	PartKind            Kind = "part"
	PortTypeKind        Kind = "port type"
	OperationKind       Kind = "operation"
	BindingKind         Kind = "binding"
	ServiceKind         Kind = "service"
	PartnerLinkTypeKind Kind = "partner link type"
	PropertyKind        Kind = "property"
	AliasKind           Kind = "property alias"
	ElementKind         Kind = "element"
	TypeKind            Kind = "type"
)

// Duplicate is a second definition of one thing. It is no error of [Load],
// since which duplicates matter is for the caller to say.
type Duplicate struct {
	Kind Kind
	// Name is the component's. An operation has only a local name, and is a
	// duplicate only within one port type. An alias goes by its property's.
	Name          tree.Name
	First, Second Source
}

// Unresolved is a reference to a component that no document declares.
type Unresolved struct {
	Source
	Kind Kind
	Name tree.Name
	// Err is the very error that [Load] returned for it.
	Err *tree.Error
}

// File is a WSDL or schema document that was given to [Load] or that a
// wsdl:import led to.
type File struct {
	Document        *tree.Document
	TargetNamespace string
	// IsSchema tells a schema from a WSDL document.
	IsSchema bool
	// Direct says that it was given to Load, not just imported by another.
	Direct bool
}

// Definitions is all that a set of documents declares. Its lists are in the
// order of reading, and hold duplicates too.
type Definitions struct {
	Schemas *xsd.Set
	// SchemaSources are the schemas inside Files, and those that are Files.
	SchemaSources []xsd.Source
	Files         []*File

	Messages         []*Message
	PortTypes        []*PortType
	Services         []*Service
	PartnerLinkTypes []*PartnerLinkType
	Properties       []*Property
	Aliases          []*Alias

	Duplicates []Duplicate
	Unresolved []Unresolved

	files            map[*tree.Document]*File
	imported         map[link]*tree.Document
	messages         map[tree.Name]*Message
	portTypes        map[tree.Name]*PortType
	bindings         map[tree.Name]*Binding
	services         map[tree.Name]*Service
	partnerLinkTypes map[tree.Name]*PartnerLinkType
	properties       map[tree.Name]*Property
	aliases          map[aliasKey]*Alias
	bindingsOf       map[*PortType][]*Binding
	portsOf          map[*PortType][]*Port
}

// link is a location as one document writes it.
type link struct {
	from     *tree.Document
	location string
}

// File returns what is known of a document, or nil if it is not among Files.
func (d *Definitions) File(doc *tree.Document) *File { return d.files[doc] }

// Imported returns the document that an import, include or redefine in a WSDL
// or schema document led to, or nil if that location was never loaded.
func (d *Definitions) Imported(from *tree.Document, location string) *tree.Document {
	return d.imported[link{from, tree.TrimSpace(location)}]
}

// Message returns the message with that name, or nil.
func (d *Definitions) Message(name tree.Name) *Message { return d.messages[name] }

// PortType returns the port type with that name, or nil.
func (d *Definitions) PortType(name tree.Name) *PortType { return d.portTypes[name] }

// Binding returns the binding with that name, or nil.
func (d *Definitions) Binding(name tree.Name) *Binding { return d.bindings[name] }

// Service returns the service with that name, or nil.
func (d *Definitions) Service(name tree.Name) *Service { return d.services[name] }

// PartnerLinkType returns the partner link type with that name, or nil.
func (d *Definitions) PartnerLinkType(name tree.Name) *PartnerLinkType {
	return d.partnerLinkTypes[name]
}

// Property returns the property with that name, or nil.
func (d *Definitions) Property(name tree.Name) *Property { return d.properties[name] }

// Bindings returns the bindings of a port type, SOAP or not.
func (d *Definitions) Bindings(t *PortType) []*Binding { return d.bindingsOf[t] }

// Ports returns the ports whose binding is of a port type, SOAP or not.
func (d *Definitions) Ports(t *PortType) []*Port { return d.portsOf[t] }
