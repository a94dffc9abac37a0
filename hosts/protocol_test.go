package hosts_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tutti/tutti/internal/testenv"
)

// These tests speak the protocol as docs/hosts.md gives it, and share no code with it.

func sealed(subject, reply, body, token string) *nats.Msg {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(subject + "\n" + reply + "\n" + body))
	return &nats.Msg{Subject: subject, Reply: reply, Data: []byte(body), Header: nats.Header{"Tutti-Mac": {fmt.Sprintf("%x", mac.Sum(nil))}}}
}

func connect(t *testing.T, url string) *nats.Conn {
	conn, err := nats.Connect(url, nats.Timeout(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

func TestTheDaemonProtocolIsKept(t *testing.T) {
	t.Parallel()
	url := startNATS(t, "", true)
	conn, h1 := connect(t, url), startDaemon(t, "h1", url)
	ask := func(verb, body, token string) (reply string) {
		replies, err := conn.SubscribeSync(nats.NewInbox())
		if err != nil {
			t.Fatal(err)
		}
		var m *nats.Msg
		testenv.Await(t, "a reply", func() bool {
			if err = conn.PublishMsg(sealed("tutti.daemon.v1."+verb, replies.Subject, body, token)); err == nil {
				m, err = replies.NextMsg(time.Minute)
			}
			return err == nil
		})
		if m.Header.Get("Tutti-Error") != "" {
			return "error: " + string(m.Data)
		}
		return string(m.Data)
	}
	var about map[string]json.RawMessage
	if err := json.Unmarshal([]byte(ask("describe", `{"from": "a later release"}`, token)), &about); err != nil {
		t.Fatal(err)
	}
	for _, field := range strings.Fields("id name version platform executable cached workers cpus load") {
		if about[field] == nil {
			t.Errorf("there is no %s among %v", field, slices.Collect(maps.Keys(about)))
		}
	}
	id := strings.Trim(string(about["id"]), `"`)
	own, other := `{"engine": "e", "executable": `+string(about["executable"])+`}`, `{"engine": "e", "executable": "`+strings.Repeat("0", 64)+`"}`
	want(t, ask(id+".start", own, "another token"), "error: the token was refused")
	want(t, ask(id+".take", other, token), "error: ", "unsigned")
	want(t, ask(id+".start", other, token), "error: ", "unsigned")
	want(t, ask(id+".start", own, token)+ask(id+".start", own, token), "{}{}")
	want(t, ask("describe", "{}", token), `"workers":["e"]`)
	want(t, ask(id+".stop", `{"engine": "e"}`, token), "{}")
	h1.await("a worker stopped", 1)
	if n := strings.Count(h1.output(), "started a worker"); n != 1 {
		t.Errorf("%d workers were started", n)
	}
}

func TestAnotherPlatformIsRefused(t *testing.T) {
	t.Parallel()
	url := startNATS(t, "", true)
	conn := connect(t, url)
	if _, err := conn.Subscribe("tutti.daemon.v1.describe", func(m *nats.Msg) {
		_ = conn.PublishMsg(sealed(m.Reply, "", `{"id": "1", "name": "h1", "platform": "plan9/arm", "new": true}`, token))
	}); err != nil {
		t.Fatal(err)
	}
	args := append(newPartner(t, loopback, nil).deployment(t, twoSteps, ""), "--nats", url, "--hosts", "h1", "--hosts-wait", "2m")
	run(t, 1, args).wantEnd(1, "host h1: it is plan9/arm", "--hosts-build")
	run(t, 1, args, flags("--hosts-build", command().Path)).wantEnd(1, "is a second build for")
}
