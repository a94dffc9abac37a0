// Command bench measures the tutti binary beside a bare net/http server, on
// loopback, and prints a table. docs/performance.md gives the method.
//
//	go run -C bench . [-only REGEXP] [-time 3s] [-rounds 3] [-postgres URL] [-plot FILE]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"time"
)

// A bench holds what all measurements share.
type bench struct {
	engine    string // the executable
	workloads string // a copy, which calls this run's stub
	scratch   string
	order     string // the request, with ORDER-ID in it
	bare      *server
	duration  time.Duration
	rounds    int
	instances int
	postgres  string // the URL of a server, or ""
	plot      string
}

// A measurement gives one row of the table.
type measurement struct {
	name, goal string
	run        method
}

type method func(*bench, context.Context) (result, error)

type result struct {
	text string
	// reach is how near the goal it came: 1 or more meets it. Of several goals, the
	// one that it came least near counts.
	reach float64
}

func main() {
	if len(os.Args) == 3 && os.Args[1] == bareCommand {
		exit(serveBare(os.Args[2]))
	}
	var b bench
	flag.StringVar(&b.engine, "engine", "", "the tutti executable; by default it is built from the checkout")
	flag.DurationVar(&b.duration, "time", 3*time.Second, "how long each round drives a server")
	flag.IntVar(&b.rounds, "rounds", 3, "rounds of each measurement, of which the median counts")
	flag.IntVar(&b.instances, "instances", 1_000_000, "how many instances wait in a full store; a tenth as many timers fall due at once")
	flag.StringVar(&b.postgres, "postgres", "", "the `URL` of a PostgreSQL server on which to make a database, for the rows beside DBOS")
	flag.StringVar(&b.plot, "plot", "", "also draw the table in this SVG `file`")
	workloads := flag.String("workloads", "workloads", "the folder of processes")
	only := flag.String("only", "", "measure just the rows that match this regular expression")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx, *workloads, *only)
	stop()
	exit(err)
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (b *bench) run(ctx context.Context, workloads, only string) error {
	selected, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	if b.scratch, err = os.MkdirTemp("", "tutti-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if err := b.build(ctx); err != nil {
		return err
	}
	if b.bare, err = startBare(ctx); err != nil {
		return err
	}
	defer b.bare.stop()
	if err := b.stage(workloads); err != nil {
		return err
	}

	fmt.Printf("%s/%s, %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	fmt.Print("| workload | measured | goal |\n|---|---|---|\n")
	var bars []bar
	for _, m := range measurements() {
		if !selected.MatchString(m.name) {
			continue
		}
		r, err := m.run(b, ctx)
		switch {
		case errors.Is(err, errNoPostgres):
			r.text = err.Error()
		case err != nil:
			return fmt.Errorf("%s: %w", m.name, err)
		default:
			bars = append(bars, bar{m.name, r.reach})
		}
		fmt.Printf("| %s | %s | %s |\n", m.name, r.text, m.goal)
	}
	if b.plot == "" {
		return nil
	}
	return os.WriteFile(b.plot, plot(bars), 0o644)
}

func (b *bench) build(ctx context.Context) error {
	if b.engine != "" {
		return nil
	}
	b.engine = filepath.Join(b.scratch, "tutti")
	cmd := exec.CommandContext(ctx, "go", "build", "-C", "..", "-pgo", "cmd/tutti/cpu.pgo", "-o", b.engine, "./cmd/tutti")
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// stage copies the workloads, with the address of the stub that they call.
func (b *bench) stage(from string) error {
	b.workloads = filepath.Join(b.scratch, "workloads")
	if err := os.Mkdir(b.workloads, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	stub := regexp.MustCompile(`http://[^/"]*/stock"`)
	for _, entry := range entries {
		if entry.Name() == "deploy.xml" {
			continue
		}
		data, err := os.ReadFile(filepath.Join(from, entry.Name()))
		if err != nil {
			return err
		}
		if entry.Name() == "order.xml" {
			b.order = string(data)
		}
		data = stub.ReplaceAll(data, []byte("http://"+b.bare.address+stockPath+`"`))
		if err := os.WriteFile(filepath.Join(b.workloads, entry.Name()), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// medians runs a round b.rounds times, and gives the median of each of its figures.
func (b *bench) medians(round func() ([]float64, error)) ([]float64, error) {
	var columns [][]float64
	for range b.rounds {
		figures, err := round()
		if err != nil {
			return nil, err
		}
		if columns == nil {
			columns = make([][]float64, len(figures))
		}
		for i, f := range figures {
			columns[i] = append(columns[i], f)
		}
	}
	middle := make([]float64, len(columns))
	for i, column := range columns {
		middle[i] = quantile(column, 0.5)
	}
	return middle, nil
}

func quantile(samples []float64, q float64) float64 {
	slices.Sort(samples)
	return samples[int(q*float64(len(samples)-1)+0.5)]
}
