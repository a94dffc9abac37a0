// Command tutti checks, runs and serves WS-BPEL processes and flows.
package main

import "github.com/tutti/tutti/cli"

func main() { cli.Main() }
