// Command stock keeps an inventory in a daemon.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
)

const defaultServer = "127.0.0.1:7420"

// world is all that a command can touch, so that a run can be recorded and replayed.
type world struct {
	stdin   io.Reader
	stdout  io.Writer
	stderr  io.Writer
	connect func(address string) client
}

func main() {
	live := world{os.Stdin, os.Stdout, os.Stderr, connectByHTTP}
	start := run
	if os.Getenv("STOCK_SESSION_RECORD") == "true" {
		start = record
	}
	if start(live, os.Args) != nil {
		os.Exit(1)
	}
}

// run carries out a command line, and prints its error before returning it.
func run(w world, args []string) error {
	err := dispatch(w, args[1:])
	if err != nil {
		fmt.Fprintf(w.stderr, "[stock] %v\n", err)
	}
	return err
}

func dispatch(w world, args []string) error {
	address := os.Getenv("STOCK_SERVER")
	if address == "" {
		address = defaultServer
	}
	flags := flag.NewFlagSet("stock", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&address, "server", address, "")
	if err := flags.Parse(args); err == flag.ErrHelp {
		return help(invocation{world: w})
	} else if err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return help(invocation{world: w})
	}

	name, operands := flags.Arg(0), flags.Args()[1:]
	command, known := commands[name]
	if !known {
		return fmt.Errorf("unknown command %q, see \"stock help\"", name)
	}
	if len(operands) != command.operands {
		return fmt.Errorf("wrong number of arguments for %s, see \"stock help\"", name)
	}
	return command.run(invocation{w, operands, address, w.connect(address)})
}
