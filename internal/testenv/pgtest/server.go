//go:build unix

package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	osexec "os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tutti/tutti/internal/testenv"
)

// nobody is the user as whom root runs the server, which refuses to run as root.
const nobody = 65534

// Server is a PostgreSQL server that belongs to one test, which may stop it.
type Server struct {
	// URL is that of its database.
	URL string

	tb             testing.TB
	bin, dir, port string
	running        *osexec.Cmd
}

// NewServer makes and starts a server, and removes it when the test ends.
func NewServer(tb testing.TB) *Server {
	tb.Helper()
	// Debian keeps the server's programs off the PATH.
	initdb := "initdb"
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		initdb = found[len(found)-1]
	}
	s := &Server{tb: tb, bin: filepath.Dir(testenv.Program(tb, initdb))}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	_, s.port, _ = net.SplitHostPort(l.Addr().String())
	s.URL = fmt.Sprintf("postgres://postgres@%s/postgres?sslmode=disable", l.Addr())

	// The test's own folder is closed to other users.
	s.dir, err = os.MkdirTemp("", "pgtest")
	s.check(err)
	tb.Cleanup(func() {
		s.Crash()
		s.check(os.RemoveAll(s.dir))
	})
	if os.Getuid() == 0 {
		s.check(os.Chown(s.dir, nobody, nobody))
	}
	if output, err := s.command("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C").CombinedOutput(); err != nil {
		tb.Fatalf("initdb: %v\n%s", err, output)
	}
	s.check(l.Close())
	s.Start()
	return s
}

func (s *Server) check(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}

func (s *Server) command(name string, args ...string) *osexec.Cmd {
	cmd := osexec.Command(filepath.Join(s.bin, name), append(args, "-D", s.dir)...)
	cmd.Dir = s.dir
	if os.Getuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

// Start starts the server again, and waits until it takes connections.
func (s *Server) Start() {
	s.tb.Helper()
	s.running = s.command("postgres", "-h", "127.0.0.1", "-p", s.port, "-k", "")
	s.check(s.running.Start())
	testenv.Await(s.tb, "PostgreSQL to start", func() bool {
		conn, err := pgx.Connect(context.Background(), s.URL)
		return err == nil && conn.Close(context.Background()) == nil
	})
}

// Stop shuts the server down in good order, but without waiting for its clients.
func (s *Server) Stop() { s.end(syscall.SIGINT) }

// Crash ends the server at once, so that it must recover from its log.
func (s *Server) Crash() { s.end(syscall.SIGQUIT) }

func (s *Server) end(signal os.Signal) {
	if s.running != nil && s.running.Process != nil {
		_ = s.running.Process.Signal(signal) // It may have ended already,
		_ = s.running.Wait()                 // and how it ends is no news.
		s.running = nil
	}
}
