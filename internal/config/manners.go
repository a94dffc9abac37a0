package config

// Manners are the ways in which a port departs from tutti's own use of SOAP, for
// the sake of peers that were written against another engine. A dialect sets
// them; the zero value has none.
type Manners struct {
	// Lenient ignores elements that follow the parts in a body, keeps those in a part
	// of a simple type, and takes a request that has no envelope, whose answer then has none.
	Lenient bool
	// BindingStyle has the style of a binding win over that of its operations.
	BindingStyle bool
	// NamedFaults gives the name of a fault, as a QName, in place of its reason. An
	// answer always has a Header, and a fault a detail.
	NamedFaults bool
	// PassHeaders sends the headers of a message for which no part stands, but for
	// those of WS-Addressing and of the Withheld namespaces. A ReplyTo is sent
	// if the engine writes none.
	PassHeaders bool
	Withheld    []string
	// FullAddressing adds wsa:To and wsa:ReplyTo to a request. NoAddressing leaves
	// out every header of WS-Addressing.
	FullAddressing, NoAddressing bool
	// TimeoutSpace and TimeoutCode, if set, name the code of the fault for a caller
	// who waited in vain. TimeoutText goes before its reason.
	TimeoutSpace, TimeoutCode, TimeoutText string
}
