package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	bareCommand = "serve-bare"
	stockPath   = "/stock"
)

// serveBare is the reference: it reads a request and writes a fixed reply. At
// stockPath it is the stub that the workloads call.
func serveBare(address string) error {
	quote, stock := stubReply("213"), stubReply("21")
	return http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.Copy(io.Discard, r.Body); err != nil {
			return
		}
		body := quote
		if r.URL.Path == stockPath {
			body = stock
		}
		answer(w, body)
	}))
}

func stubReply(total string) []byte {
	return []byte(envelope(`<result xmlns="urn:tutti:workloads"><id>fixed</id><total>` + total + `</total></result>`))
}

func answer(w http.ResponseWriter, body []byte) {
	w.Header().Set("Content-Type", "text/xml; charset=utf-8")
	_, _ = w.Write(body)
}

// A server is a child process that listens on loopback.
type server struct {
	address string
	cmd     *exec.Cmd
	log     bytes.Buffer
	exited  chan struct{}
	// startup is the time from launch to the first 200 from /readyz.
	startup time.Duration
}

func startBare(ctx context.Context) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return start(ctx, self, bareCommand)
}

// setup says how an engine is run. The zero setup is the default settings.
type setup struct {
	memory bool
	// config is the content of a configuration file, if one is needed.
	config string
	// process, unless empty, is the source of one to serve in place of the workloads.
	process string
}

// withEngine runs use against an engine with a new data folder.
func (b *bench) withEngine(ctx context.Context, s setup, use func(*server) error) error {
	data, err := os.MkdirTemp(b.scratch, "data-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(data)
	folder := b.workloads
	if s.process != "" {
		folder = filepath.Join(data, "processes")
		wsdl, err := os.ReadFile(filepath.Join(b.workloads, "shop.wsdl"))
		if err := errors.Join(err, os.Mkdir(folder, 0o755), os.WriteFile(filepath.Join(folder, "shop.wsdl"), wsdl, 0o644),
			os.WriteFile(filepath.Join(folder, "process.bpel"), []byte(s.process), 0o644)); err != nil {
			return err
		}
	}
	args := []string{"serve", folder, "--data", data}
	if s.memory {
		args = append(args, "--store", "memory")
	}
	if s.config != "" {
		file := filepath.Join(data, "tutti.yaml")
		if err := os.WriteFile(file, []byte(s.config), 0o644); err != nil {
			return err
		}
		args = append(args, "--config", file)
	}
	engine, err := start(ctx, b.engine, append(args, "--listen")...)
	if err != nil {
		return err
	}
	defer engine.stop()
	return use(engine)
}

// start launches a program, with a free address as its last argument, and waits
// until it is ready.
func start(ctx context.Context, program string, args ...string) (*server, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &server{address: l.Addr().String(), exited: make(chan struct{})}
	if err := l.Close(); err != nil {
		return nil, err
	}
	s.cmd = exec.CommandContext(ctx, program, append(args, s.address)...)
	s.cmd.Stderr = &s.log
	launched := time.Now()
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = s.cmd.Wait() // the log says what went wrong
		close(s.exited)
	}()
	for !s.ready() {
		select {
		case <-s.exited:
			return nil, fmt.Errorf("%s did not start: %s", program, &s.log)
		case <-time.After(time.Millisecond):
		}
	}
	s.startup = time.Since(launched)
	return s, nil
}

func (s *server) ready() bool {
	response, err := http.Get("http://" + s.address + "/readyz")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func (s *server) stop() {
	if s.cmd.Process.Signal(os.Interrupt) != nil {
		_ = s.cmd.Process.Kill() // it may have ended already
	}
	<-s.exited
}

// counter reads a figure of the process from a file in Linux's /proc.
func (s *server) counter(file, name string) (float64, error) {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.cmd.Process.Pid, file))
	_, rest, found := strings.Cut(string(data), "\n"+name+":")
	if err != nil || !found {
		return 0, errors.Join(fmt.Errorf("cannot read %s, which needs Linux", name), err)
	}
	var n float64
	_, err = fmt.Sscan(rest, &n)
	return n, err
}
