// Package soap carries messages and faults over SOAP 1.1 and 1.2 on HTTP, in
// the document/literal and rpc/literal styles.
//
// A [Port] is a WSDL port type and its binding, compiled once into what each
// message looks like on the wire. A [Server] answers requests for the ports at
// one path and publishes their WSDL; a [Client] calls a partner's port;
// [ReadRequest] reads a request from a file. All may be shared between
// goroutines.
//
// The envelope is read strictly, but a part is only checked for well-formedness
// and is not built into a tree until someone looks inside it. The exception is a
// small request to a server whose handler looked inside the last one. A call that
// may have reached its partner is never sent again: whether to retry is the
// caller's decision.
//
// The package knows nothing of processes, and stores nothing.
package soap
