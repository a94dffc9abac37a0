package listener_test

import (
	"database/sql"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv/pgtest"
	"github.com/tutti/tutti/internal/vm"
)

func TestE9SQLTablesAfterARedelivery(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) {
		r := newRig(t)
		r.testTables("sqlite:reports.db", "sqlite", (&url.URL{Scheme: "file", Path: filepath.Join(r.dir, "reports.db")}).String())
	})
	t.Run("postgres", func(t *testing.T) {
		address := pgtest.URL(t)
		newRig(t).testTables(address, "pgx", address)
	})
}

func (r *rig) testTables(address, driver, source string) {
	db, err := sql.Open(driver, source)
	r.check(err)
	defer db.Close()
	column := func(query string) string {
		rows, err := db.QueryContext(r.Context(), query)
		r.check(err)
		defer rows.Close()
		var all []string
		for rows.Next() {
			all = append(all, "")
			r.check(rows.Scan(&all[len(all)-1]))
		}
		r.check(rows.Err())
		return strings.Join(all, ", ")
	}
	const hostile = `'); DROP TABLE tutti_variables; -- $1 é`
	r.Setenv("REPORTS", address)
	r.start("events: {level: variables}\nlisteners: [{type: sql, url_env: REPORTS}]")
	r.send(hostile)
	r.send("fail")
	r.send("wait")
	r.awaitDelivered(len(r.events()))
	waiting := r.events()[len(r.events())-1].Instance
	equal(r, "running", column(`SELECT instance FROM tutti_instances WHERE status = 'running' AND ended IS NULL`), waiting)
	_, err = r.Engine().Operate(r.Context(), waiting, &vm.Terminate{Reason: "a\x00b\xff"})
	r.check(err)
	r.awaitDelivered(len(r.events()))

	first := r.events()[0].Instance
	verify := func() {
		for query, want := range map[string]string{
			`SELECT status || coalesce(fault, reason, '') FROM tutti_instances WHERE started <= ended ORDER BY started`: "completed, faulted{urn:test}failed, terminateda\uFFFDb\uFFFD",
			`SELECT a.status || ' in ' || p.kind FROM tutti_activities a JOIN tutti_activities p ON (p.instance, p.run) = (a.instance, a.parent_run)
				WHERE a.name = 'count' AND a.instance = '` + first + `'`: "completed in while, completed in while, completed in while",
			`SELECT count(*) FROM tutti_activities WHERE name = 'count'`:                                                       "9",
			`SELECT xpath FROM tutti_activities WHERE kind = 'throw' AND status = 'faulted'`:                                   "/process/sequence/if/throw",
			`SELECT value FROM tutti_variables WHERE name = 'n' AND usage = 'New' AND instance = '` + first + `' ORDER BY seq`: "0, 1, 2, 3",
			`SELECT value FROM tutti_variables WHERE usage = 'Input' AND instance = '` + first + `'`:                           `<message><body><text xmlns="urn:test" xmlns:s="http://schemas.xmlsoap.org/soap/envelope/">` + hostile + `</text></body></message>`,
		} {
			equal(r, query, column(query), want)
		}
	}
	verify()

	// Under a new name the listener is given events again: first old ones, then all.
	r.start("listeners: [{type: sql, url_env: REPORTS, name: starts, from: beginning, events: [BP-START, ACTIVITY-START]}]")
	r.awaitDelivered(1)
	verify()
	r.start("listeners: [{type: sql, url_env: REPORTS, name: all, from: beginning}]")
	r.awaitDelivered(len(r.events()))
	verify()
	r.stop()
}
