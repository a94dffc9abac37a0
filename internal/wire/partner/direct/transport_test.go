package direct_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/wire/partner/direct"
)

func plain() *http.Transport {
	return &http.Transport{DialContext: new(net.Dialer).DialContext, MaxResponseHeaderBytes: 8 << 10, DisableCompression: true}
}

// post returns the status and body of the reply, or "failed".
func post(ctx context.Context, t http.RoundTripper, address, body string, header ...string) string {
	r, _ := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	if r.GetBody = nil; header != nil {
		r.Header.Set(header[0], header[1])
	}
	return send(t, r)
}

func send(t http.RoundTripper, r *http.Request) string {
	response, err := t.RoundTrip(r)
	if err != nil {
		return "failed"
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return "failed"
	}
	return fmt.Sprint(response.StatusCode, " ", string(reply))
}

// replies are what a server may write, well or not. After those that end in a
// stop it closes the connection.
var replies = []string{
	"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok",
	"HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n",
	"HTTP/1.1 204 No Content\r\n\r\n",
	"HTTP/1.1 500 Oops\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n2\r\nbc\r\n0\r\nTrailer: x\r\n\r\n",
	"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\nx",
	"HTTP/1.1 200 OK\r\nContent-Length: 20000\r\n\r\n" + strings.Repeat("x", 20000),
	"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 4\r\n\r\nlast.",
	"HTTP/1.0 200 OK\r\n\r\nuntil the end.",
	"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort.",
	"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nab.",
	"HTTP/1.1 200 OK\r\nLong: " + strings.Repeat("x", 9000) + "\r\n\r\n.",
	"HTTP/1.1 200 OK\r\nContent-Le.",
	"nonsense\r\n\r\n.",
	".",
}

// scripted serves the reply that the path names, and counts the connections.
func scripted(t *testing.T, all []string) (address string, connections *atomic.Int32) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	connections = new(atomic.Int32)
	serve := func(c net.Conn) {
		defer c.Close()
		for reader := bufio.NewReader(c); ; {
			r, err := http.ReadRequest(reader)
			if err != nil {
				return
			}
			_, _ = io.Copy(io.Discard, r.Body)
			i, _ := strconv.Atoi(r.URL.Path[1:])
			reply, last := strings.CutSuffix(all[i], ".")
			if _, _ = io.WriteString(c, reply); last {
				return
			}
		}
	}
	go func() {
		for c, err := l.Accept(); err == nil; c, err = l.Accept() {
			connections.Add(1)
			go serve(c)
		}
	}()
	return "http://" + l.Addr().String() + "/", connections
}

func TestItAgreesWithThePlainTransport(t *testing.T) {
	ours, ourConnections := scripted(t, replies)
	theirs, theirConnections := scripted(t, replies)
	fast, slow, random := direct.New(plain()), plain(), rand.New(rand.NewPCG(1, 2))
	defer fast.CloseIdleConnections()
	defer slow.CloseIdleConnections()
	for range 500 {
		path, body := strconv.Itoa(random.IntN(len(replies))), strings.Repeat("x", []int{0, 900, 70_000}[random.IntN(3)])
		if got, want := post(t.Context(), fast, ours+path, body), post(t.Context(), slow, theirs+path, body); got != want {
			t.Fatalf("reply %s to %d bytes: got %.50q, want %.50q", path, len(body), got, want)
		}
	}
	if got, want := ourConnections.Load(), theirConnections.Load(); got > want+want/10 {
		t.Errorf("%d connections, against the plain transport's %d", got, want)
	}
}

func TestItSendsWhatThePlainTransportDoes(t *testing.T) {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, r.Method, r.RequestURI, r.Host, r.Header, r.TransferEncoding, string(body))
	}))
	defer s.Close()
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	fast, slow := direct.New(plain()), plain()
	defer fast.CloseIdleConnections()
	defer slow.CloseIdleConnections()
	for range 300 {
		method, path, body := pick("GET", "POST", "PUT", "PATCH", "DELETE"), pick("", "/", "/a b/ü?x=1&y", "/a%2Fb#c"), pick("", "text")
		host, name, value := pick("", "other.test:81"), pick("SOAPAction", "User-Agent", "Host", "Content-Length", "Transfer-Encoding"), pick("", " 7 ")
		var got [2]string
		for i, transport := range []http.RoundTripper{fast, slow} {
			r, _ := http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(body))
			r.Host, r.Header[name], r.Header["Many"] = host, []string{value}, []string{"a", "b"}
			got[i] = send(transport, r)
		}
		if got[0] != got[1] || got[0] == "failed" {
			t.Fatalf("got %s, want %s", got[0], got[1])
		}
	}
}

func TestBytesLeftOverAreNeverTheNextReply(t *testing.T) {
	address, _ := scripted(t, []string{replies[0] + replies[1], replies[2]})
	fast := direct.New(plain())
	defer fast.CloseIdleConnections()
	if got := post(t.Context(), fast, address+"0", "") + "," + post(t.Context(), fast, address+"1", ""); got != "200 ok,204 " {
		t.Error(got)
	}
}

// watched is an echo server that counts its open connections, and all that it has had.
func watched(t *testing.T, secure bool) (s *httptest.Server, open, all *atomic.Int32) {
	open, all = new(atomic.Int32), new(atomic.Int32)
	s = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/refuse" {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			return
		}
		_ = http.NewResponseController(w).EnableFullDuplex()
		_, _ = io.Copy(w, r.Body)
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			all.Add(1)
		}
		open.Add(map[http.ConnState]int32{http.StateNew: 1, http.StateClosed: -1}[state])
	}
	t.Cleanup(s.Close)
	if secure {
		s.StartTLS()
	} else {
		s.Start()
	}
	return s, open, all
}

func TestConnectionsAreKeptUntilTheyAreClosedOrOld(t *testing.T) {
	for _, secure := range []bool{false, true} {
		s, open, all := watched(t, secure)
		settings := plain()
		settings.TLSClientConfig = s.Client().Transport.(*http.Transport).TLSClientConfig
		fast := direct.New(settings)
		if got := post(t.Context(), fast, s.URL, "a") + post(t.Context(), fast, s.URL, "b"); got != "200 a200 b" || all.Load() != 1 {
			t.Errorf("got %q on %d connections", got, all.Load())
		}
		fast.CloseIdleConnections()
		post(t.Context(), fast, s.URL, "a")
		s.CloseClientConnections()
		testenv.Await(t, "the close", func() bool { return open.Load() == 0 })
		if got := post(t.Context(), fast, s.URL, "c"); got != "200 c" {
			t.Errorf("after the partner closed the connection: %s", got)
		}
		fast.CloseIdleConnections()
		settings.IdleConnTimeout = 10 * time.Millisecond
		post(t.Context(), fast, s.URL, "d")
		testenv.Await(t, "the idle timeout", func() bool { return open.Load() == 0 })
	}
}

func TestALargeRequestMayBeAnsweredWhileItIsWritten(t *testing.T) {
	s, _, _ := watched(t, false)
	fast, large := direct.New(plain()), strings.Repeat("x", 16<<20)
	defer fast.CloseIdleConnections()
	if got := post(t.Context(), fast, s.URL, large); got != "200 "+large {
		t.Errorf("the echo is %.20q", got)
	}
	if got := post(t.Context(), fast, s.URL+"/refuse", large); got != "413 " {
		t.Errorf("the refusal is %.20q", got)
	}
}

func TestProxiesAndBadHeadersAreLeftToThePlainTransport(t *testing.T) {
	proxy, _ := scripted(t, replies)
	target, _, connections := watched(t, false)
	if got := post(t.Context(), direct.New(plain()), target.URL, "", "A", "b\r\nC: d"); got != "failed" {
		t.Errorf("with a bad header: %s", got)
	}
	settings := plain()
	settings.Proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy) }
	defer settings.CloseIdleConnections()
	if got := post(t.Context(), direct.New(settings), target.URL+"/0", ""); got != "200 ok" || connections.Load() != 0 {
		t.Errorf("through a proxy: %s, with %d connections to the target", got, connections.Load())
	}
}
