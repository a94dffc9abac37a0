// Package sql registers the listener type "sql", which keeps tables of instances,
// activities and variables in PostgreSQL or SQLite, for reports. An event that is
// delivered again changes nothing.
//
//	import _ "github.com/tutti/tutti/listener/sql"
package sql

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
)

func init() { event.Register("sql", open) }

//go:embed schema.sql
var schema string

type settings struct {
	URL config.URL `yaml:"url,required"`

	// One of these is set.
	file     string
	postgres *pgx.ConnConfig
}

// Check does not pass on the errors of parsers, which quote the URL.
func (s *settings) Check() (err error) {
	switch scheme, rest, _ := strings.Cut(s.URL.Reveal(), ":"); scheme {
	case "sqlite":
		if s.file = strings.TrimPrefix(rest, "//"); s.file != "" {
			return nil
		}
	case "postgres", "postgresql":
		if s.postgres, err = pgx.ParseConfig(s.URL.Reveal()); err == nil {
			return nil
		}
	}
	return errors.New("its url is neither postgres://USER@HOST/DATABASE nor sqlite:FILE")
}

type listener struct {
	*sql.DB
	// ready says that the tables were there the last time.
	ready bool
}

func open(setup event.Setup) (event.Listener, error) {
	var s settings
	if err := setup.Decode(&s); err != nil {
		return nil, err
	}
	if s.postgres != nil {
		// The statements differ in length, and would only churn a cache.
		s.postgres.DefaultQueryExecMode = pgx.QueryExecModeExec
		return &listener{DB: stdlib.OpenDB(*s.postgres)}, nil
	}
	if !filepath.IsAbs(s.file) {
		s.file = filepath.Join(setup.Dir, s.file)
	}
	path, err := filepath.Abs(s.file)
	if err != nil {
		return nil, err
	}
	// With a write-ahead log, a long report does not hold up the listener.
	options := url.Values{"_pragma": {"busy_timeout(10000)", "journal_mode(WAL)", "synchronous(FULL)"}}
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	db, err := sql.Open("sqlite", source.String())
	return &listener{DB: db}, err
}

func (l *listener) Handle(ctx context.Context, events []event.Event) (err error) {
	ctx, cancel := context.WithTimeout(ctx, config.ListenerTimeout)
	defer cancel()
	if !l.ready {
		err = l.makeTables(ctx)
	}
	if err == nil {
		err = l.write(ctx, rowsOf(events))
	}
	l.ready = err == nil
	return err
}

// makeTables looks first, so that a user who may not create tables can use those
// that were made for it.
func (l *listener) makeTables(ctx context.Context) error {
	_, err := l.ExecContext(ctx, `SELECT 1 FROM tutti_instances, tutti_activities, tutti_variables LIMIT 0`)
	if err != nil {
		_, err = l.ExecContext(ctx, schema)
	}
	return err
}

func (l *listener) write(ctx context.Context, tables []*table) error {
	tx, err := l.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	for _, t := range tables {
		for statement, args := range t.upserts() {
			if _, err := tx.ExecContext(ctx, statement, args...); err != nil {
				_ = tx.Rollback() // The first error is the one that explains.
				return err
			}
		}
	}
	return tx.Commit()
}
