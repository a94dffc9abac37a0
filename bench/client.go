package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// connections is the number of keep-alive connections that drive a server.
const connections = 32

// A client is one keep-alive connection. It is much lighter than net/http's,
// since on few cores a heavy client would hide what the server costs.
type client struct {
	conn    net.Conn
	reader  *bufio.Reader
	request []byte
	reply   bytes.Buffer
}

func dial(s *server) (*client, error) {
	conn, err := net.Dial("tcp", s.address)
	if err != nil {
		return nil, err
	}
	return &client{conn: conn, reader: bufio.NewReader(conn)}, nil
}

func envelope(body string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>` + body + `</s:Body></s:Envelope>`
}

// call posts a message to a workload, and checks that the reply holds want, or
// is an acknowledgement if want is "".
func (c *client) call(process, operation, body, want string) error {
	body = envelope(body)
	c.request = fmt.Appendf(c.request[:0], "POST /ode/processes/%s HTTP/1.1\r\nHost: bench\r\n"+
		"Content-Type: text/xml; charset=utf-8\r\nSOAPAction: \"%s\"\r\nContent-Length: %d\r\n\r\n%s", process, operation, len(body), body)
	if _, err := c.conn.Write(c.request); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.reply.Reset()
	if _, err := c.reply.ReadFrom(response.Body); err != nil {
		return err
	}
	if want == "" && response.StatusCode == http.StatusAccepted || want != "" && bytes.Contains(c.reply.Bytes(), []byte(want)) {
		return nil
	}
	return fmt.Errorf("%s of %s: want %q, got %s %.500s", operation, process, want, response.Status, &c.reply)
}

// A job is one unit of a workload. Its key is used by no other.
type job func(c *client, key string) error

// drive repeats a job on some connections for a time, and returns jobs a second.
func drive(ctx context.Context, s *server, n int, d time.Duration, j job) (float64, error) {
	clients := make([]*client, n)
	for i := range clients {
		c, err := dial(s)
		if err != nil {
			return 0, err
		}
		defer c.conn.Close()
		clients[i] = c
	}
	prefix := strconv.FormatInt(time.Now().UnixMicro(), 36) + "-"
	return loop(ctx, n, d, func(pass int) error { return j(clients[pass%n], prefix+strconv.Itoa(pass)) })
}

// timeOnce returns the seconds that one job takes.
func timeOnce(ctx context.Context, s *server, j job) (float64, error) {
	rate, err := drive(ctx, s, 1, 0, j)
	return 1 / rate, err
}

// loop repeats work on some goroutines for a time, at least once on each, and returns
// how often it was done in a second. Each pass has its own number, whose remainder
// by workers tells the goroutine.
func loop(ctx context.Context, workers int, d time.Duration, work func(pass int) error) (float64, error) {
	var (
		done  atomic.Int64
		group sync.WaitGroup
		errs  = make([]error, workers)
		began = time.Now()
	)
	for i := range workers {
		group.Go(func() {
			for pass := i; errs[i] == nil && ctx.Err() == nil && (pass == i || time.Since(began) < d); pass += workers {
				errs[i] = work(pass)
				done.Add(1)
			}
		})
	}
	group.Wait()
	return float64(done.Load()) / time.Since(began).Seconds(), errors.Join(append(errs, ctx.Err())...)
}
