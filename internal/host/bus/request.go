package bus

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
)

// The headers of requests and replies. They are part of the daemon protocol.
const (
	macHeader   = "Tutti-Mac"
	errorHeader = "Tutti-Error"
)

// mac covers the reply subject too, so that a request cannot be replayed for another reader.
func (b *Bus) mac(m *nats.Msg) string {
	h := hmac.New(sha256.New, b.token)
	fmt.Fprintf(h, "%s\n%s\n%s", m.Subject, m.Reply, m.Data)
	return hex.EncodeToString(h.Sum(nil))
}

func (b *Bus) authentic(m *nats.Msg) bool {
	return hmac.Equal([]byte(m.Header.Get(macHeader)), []byte(b.mac(m)))
}

func (b *Bus) publish(m *nats.Msg) error {
	m.Header.Set(macHeader, b.mac(m))
	return b.conn.PublishMsg(m)
}

// Answer answers the requests on a subject, each in a goroutine of its own, until
// the function that it returns is called. Requests and replies are JSON.
func Answer[Request, Reply any](b *Bus, subject string, answer func(Request) (Reply, error)) (stop func(), err error) {
	respond := func(m *nats.Msg) ([]byte, error) {
		var request Request
		if !b.authentic(m) {
			return nil, ErrToken
		} else if err := json.Unmarshal(m.Data, &request); err != nil {
			return nil, err
		}
		reply, err := answer(request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(reply)
	}
	sub, err := b.conn.Subscribe(subject, func(m *nats.Msg) {
		go func() {
			reply := nats.NewMsg(m.Reply)
			var err error
			if reply.Data, err = respond(m); err != nil {
				reply.Data = []byte(err.Error())
				reply.Header.Set(errorHeader, "1")
			}
			_ = b.publish(reply) // Whoever asked will ask again.
		}()
	})
	if err != nil {
		return nil, err
	}
	return func() { _ = sub.Unsubscribe() }, nil
}

// Refusal is the error that a request was answered with.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

// Ask returns the first reply to a request. Its error may be a *[Refusal] or [ErrToken].
func Ask[Reply, Request any](ctx context.Context, b *Bus, subject string, request Request) (reply Reply, err error) {
	sub, err := send(b, subject, request)
	if err != nil {
		return reply, err
	}
	defer func() { _ = sub.Unsubscribe() }()
	return receive[Reply](ctx, b, sub)
}

// Survey gives each the replies to a request that come within a time, as they come.
func Survey[Reply, Request any](ctx context.Context, b *Bus, subject string, request Request, within time.Duration, each func(Reply, error)) error {
	sub, err := send(b, subject, request)
	if err != nil {
		return err
	}
	defer func() { _ = sub.Unsubscribe() }()
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	for {
		switch reply, err := receive[Reply](ctx, b, sub); {
		case errors.Is(err, nats.ErrNoResponders), err != nil && ctx.Err() != nil:
			return nil
		case !sub.IsValid():
			return err
		default:
			each(reply, err)
		}
	}
}

func send[Request any](b *Bus, subject string, request Request) (sub *nats.Subscription, err error) {
	m := nats.NewMsg(subject)
	m.Reply = b.conn.NewInbox()
	if m.Data, err = json.Marshal(request); err != nil {
		return nil, err
	}
	if sub, err = b.conn.SubscribeSync(m.Reply); err != nil {
		return nil, err
	}
	if err := b.publish(m); err != nil {
		return nil, errors.Join(err, sub.Unsubscribe())
	}
	return sub, nil
}

func receive[Reply any](ctx context.Context, b *Bus, sub *nats.Subscription) (reply Reply, err error) {
	m, err := sub.NextMsgWithContext(ctx)
	switch {
	case err != nil:
	case !b.authentic(m):
		err = ErrToken
	case m.Header.Get(errorHeader) != "":
		err = &Refusal{string(m.Data)}
	default:
		err = json.Unmarshal(m.Data, &reply)
	}
	return reply, err
}
