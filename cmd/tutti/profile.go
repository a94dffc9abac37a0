//go:build profile

package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"time"
)

// With the tag "profile", the command leaves a CPU profile of each second in the folder
// TUTTI_PROFILES. "make pgo" merges them into cpu.pgo.
func init() {
	go func() {
		for n := 0; ; n++ {
			if err := profile(fmt.Sprintf("%d-%d.prof", os.Getpid(), n)); err != nil {
				log.Fatal(err)
			}
		}
	}()
}

func profile(name string) error {
	var data bytes.Buffer
	if err := pprof.StartCPUProfile(&data); err != nil {
		return err
	}
	time.Sleep(time.Second)
	pprof.StopCPUProfile()
	return os.WriteFile(filepath.Join(os.Getenv("TUTTI_PROFILES"), name), data.Bytes(), 0o644)
}
