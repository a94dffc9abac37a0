// Package otlp registers the listener type "otlp", which exports a span for each
// instance and for each run of an activity, by OTLP over HTTP.
//
//	import _ "github.com/tutti/tutti/listener/otlp"
//
// A span is sent when it ends. The listener stores nothing: what it does not
// remember of an instance, as after a restart, it reads from that one's history.
package otlp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	resourcepb "go.opentelemetry.io/proto/otlp/resource/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/listener/internal/receiver"
)

func init() { event.Register("otlp", open) }

type settings struct {
	Endpoint          config.URL `yaml:"endpoint,required"`
	Service           string     `yaml:"service"`
	receiver.Settings `yaml:",inline"`

	address *url.URL
}

func (s *settings) Check() (err error) {
	endpoint := s.Endpoint.Reveal()
	if !strings.Contains(endpoint, "://") && s.TLS != nil {
		endpoint = "https://" + endpoint
	} else if !strings.Contains(endpoint, "://") {
		endpoint = "http://" + endpoint
	}
	if s.address, err = receiver.Parse(endpoint); err == nil && strings.Trim(s.address.Path, "/") == "" {
		s.address.Path = "/v1/traces"
	}
	return err
}

type listener struct {
	*receiver.Receiver
	service   string
	history   func(context.Context, string) ([]event.Event, error)
	instances *simplelru.LRU[string, *instance]

	// unsent has the request for each page that could not be sent, by the page's
	// bounds. The page comes again, but instances has moved past it.
	unsent map[[2]string][]byte
}

func open(setup event.Setup) (event.Listener, error) {
	var s settings
	if err := setup.Decode(&s); err != nil {
		return nil, err
	}
	r, errReceiver := receiver.New(s.address, s.Settings)
	instances, err := simplelru.NewLRU[string, *instance](config.OpenTraces, nil)
	return &listener{
		Receiver: r, service: cmp.Or(s.Service, "tutti"), history: setup.History, instances: instances, unsent: map[[2]string][]byte{},
	}, errors.Join(errReceiver, err)
}

// ExportsSpans has the engine name these spans as the parents of its calls.
func (*listener) ExportsSpans() {}

func (l *listener) Handle(ctx context.Context, events []event.Event) (err error) {
	if len(events) == 0 {
		return nil
	}
	page := [2]string{events[0].ID, events[len(events)-1].ID}
	body := l.unsent[page]
	if body == nil {
		if body, err = l.request(ctx, events); body == nil {
			return err
		}
	}
	delete(l.unsent, page)
	err = l.Post(ctx, http.Header{"Content-Type": {"application/x-protobuf"}}, body)
	status, _ := errors.AsType[*receiver.StatusError](err)
	if status != nil && (status.Code == http.StatusBadRequest || status.Code == http.StatusRequestEntityTooLarge) {
		return fmt.Errorf("%w: %w", event.ErrRejected, err) // OTLP forbids sending it again.
	} else if err != nil {
		l.unsent[page] = body
	}
	return err
}

// request returns nil if the events end no span.
func (l *listener) request(ctx context.Context, events []event.Event) ([]byte, error) {
	var spans []*tracepb.Span
	for i := range events {
		in, err := l.before(ctx, &events[i])
		if err != nil {
			return nil, err
		}
		spans = in.apply(spans, &events[i])
		if len(in.open) == 0 {
			l.instances.Remove(events[i].Instance)
		}
	}
	if len(spans) == 0 {
		return nil, nil
	}
	// On the wire this is an ExportTraceServiceRequest, whose package would link gRPC.
	return proto.Marshal(&tracepb.TracesData{ResourceSpans: []*tracepb.ResourceSpans{{
		Resource: &resourcepb.Resource{Attributes: attributes("service.name", l.service, "service.instance.id", events[0].Engine)},
		ScopeSpans: []*tracepb.ScopeSpans{{
			Scope: &commonpb.InstrumentationScope{Name: "github.com/tutti/tutti"}, Spans: spans,
		}},
	}}})
}

// before returns an event's instance as it was before that event.
func (l *listener) before(ctx context.Context, e *event.Event) (*instance, error) {
	if in, ok := l.instances.Get(e.Instance); ok && in.seq < e.Seq {
		return in, nil
	}
	in := &instance{open: map[uint64]*tracepb.Span{}}
	if e.Seq > 1 {
		history, err := l.history(ctx, e.Instance)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(history) && history[i].Seq < e.Seq; i++ {
			in.apply(nil, &history[i])
		}
	}
	l.instances.Add(e.Instance, in)
	return in, nil
}
