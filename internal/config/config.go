package config

import "time"

// Config is a configuration file.
type Config struct {
	Server `yaml:",inline"`
	// Options are those of every process that does not have its own.
	Options `yaml:",inline"`

	Processes map[string]Process `yaml:"processes" doc:"Settings of one process or flow, by its name or {namespace}name."`
	Users     map[string]User    `yaml:"users" doc:"Who may call the served processes and flows, by name. With none, anyone may."`
	Listeners []Listener         `yaml:"listeners" doc:"Where events are sent."`
	Allow     []string           `yaml:"allow" doc:"Hosts that a process may assign as a partner's address, besides the engine and those that the deployment and this file name. A host that is named here is also sent the link's credentials and headers."`
	Imports   map[string]Path    `yaml:"imports" doc:"The file or folder that stands for an imported URL, or for the start of one."`
	Flows     Flows              `yaml:"flows"`
	Limits    Limits             `yaml:"limits"`
	Retention Keep               `yaml:"retention"`
	Hosts     Hosts              `yaml:"hosts"`
	Load      LoadRun            `yaml:"load"`

	// Flags are what the command line says. They win over every process's settings.
	Flags Options `yaml:"-"`

	root *node
}

// Server says where the engine listens and keeps its state.
type Server struct {
	Listen    string    `yaml:"listen" doc:"The address to listen on."`
	PublicURL string    `yaml:"public_url" doc:"The URL to give out in WSDL and endpoint references, behind a proxy."`
	Data      Path      `yaml:"data" doc:"The folder for the engine's state."`
	Store     URL       `yaml:"store" doc:"sqlite, in the data folder; memory; or a postgres:// URL."`
	TLS       ServerTLS `yaml:"tls"`
}

// Flows extends the flow language.
type Flows struct {
	Aliases map[string]string `yaml:"aliases" doc:"The tag that a tag or implClass stands for. These win over a btt.xml."`
}

// Limits bound input and load.
type Limits struct {
	MessageSize        Size          `yaml:"message_size" min:"1" max:"536870912" doc:"The size of a request or a partner's reply."`
	MessageDepth       int           `yaml:"message_depth" min:"1" max:"10000" doc:"The nesting of a request or a partner's reply."`
	ForEachWidth       int           `yaml:"foreach_width" min:"1" doc:"The branches of one parallel forEach."`
	VariableSize       Size          `yaml:"variable_size" min:"1" doc:"The size of a variable, or part of one, that a process builds."`
	VariableDepth      int           `yaml:"variable_depth" min:"1" max:"10000" doc:"The nesting of a variable, or part of one, that a process builds."`
	ExpressionWork     int           `yaml:"expression_work" min:"1" doc:"The work of one expression, with any stylesheet that it calls, roughly in nodes visited."`
	InboxSize          int           `yaml:"inbox_size" min:"1" doc:"The early messages that wait for one process."`
	OpenRequests       int           `yaml:"open_requests" min:"1" doc:"The requests to processes that are being read or answered."`
	PendingMessages    int           `yaml:"pending_messages" min:"1" doc:"The incoming messages that are not yet committed."`
	PartnerConcurrency int           `yaml:"partner_concurrency" min:"1" doc:"The calls that are out to one address; more are queued."`
	QueuedCalls        int           `yaml:"queued_calls" min:"1" doc:"The queued calls of a process at which it starts no more instances."`
	CallerWait         time.Duration `yaml:"caller_wait" doc:"How long a caller waits for its reply."`
}

// Keep says how long things are kept.
type Keep struct {
	Completed  time.Duration `yaml:"completed" doc:"How long a completed instance and its events are kept."`
	Faulted    time.Duration `yaml:"faulted" doc:"How long a faulted instance and its events are kept."`
	Terminated time.Duration `yaml:"terminated" doc:"How long a terminated instance and its events are kept."`
	Events     int           `yaml:"events" min:"1" doc:"How many of a live instance's latest events are kept, once listeners have had them."`
	Listeners  time.Duration `yaml:"listeners" doc:"How much longer events are kept for a listener that has not had them."`
	Inbox      time.Duration `yaml:"inbox" doc:"How long an early message waits before it is a dead letter."`
	Duplicates time.Duration `yaml:"duplicates" doc:"How long the id of an incoming message is remembered."`
}
