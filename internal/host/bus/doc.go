// Package bus is the NATS side of hosts: reaching a server safely, embedding one,
// and the [transport.Coordinator] and [transport.Worker] that run over it.
//
// Work goes over core NATS, which may drop messages but never reorders those of one
// sender. A connection numbers its frames and ends at the first gap, so it needs no
// queue and no retransmission. Only artifacts use JetStream, as an object store.
//
// Requests between coordinators, daemons and joining workers carry an HMAC under
// the shared token, so a wrong token is refused whatever the server admits.
package bus
